"""Conversions between probabilities and normal scores that keep their precision in the tails."""

from __future__ import annotations

import numpy as np
from scipy import special

from entrospan._validation import FloatArray

# The edge of a support has probability 0, yet is inside. It gets the score of the smallest
# probability that can be told from 0 at both ends of [0, 1].
EDGE_PROBABILITY = 2.0**-53
EDGE_SCORE = -float(special.ndtri(EDGE_PROBABILITY))

# Below this a probability is about to underflow, and only its logarithm will do.
SMALLEST_PROBABILITY = 1e-290

# The square of a larger score would overflow.
LARGEST_SCORE = 1e150


def score_between(start: FloatArray, stop: FloatArray, share: FloatArray) -> FloatArray:
    """Return the score whose probability lies `share` of the way from `start`'s to `stop`'s."""
    share = np.clip(share, EDGE_PROBABILITY, 1 - EDGE_PROBABILITY)
    side = np.where(start > 0, -1.0, 1.0)  # mirrored into the lower tail, where floats are dense
    probability = (1 - share) * special.ndtr(side * start) + share * special.ndtr(side * stop)
    scores = special.ndtri(np.minimum(probability, 1 - EDGE_PROBABILITY))
    far = probability < SMALLEST_PROBABILITY
    if far.any():
        scores[far] = special.ndtri_exp(
            np.logaddexp(
                np.log1p(-share[far]) + special.log_ndtr((side * start)[far]),
                np.log(share[far]) + special.log_ndtr((side * stop)[far]),
            )
        )
    return np.where(start == stop, start, side * scores)
