"""Conversions between probabilities and normal scores that keep their precision in the tails."""

from __future__ import annotations

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.options import as_written

# The edge of a support has probability 0, yet is inside. It gets the score of the smallest
# probability that can be told from 0 at both ends of [0, 1].
EDGE_PROBABILITY = 2.0**-53
EDGE_SCORE = -float(special.ndtri(EDGE_PROBABILITY))

# Below this a probability is about to underflow, and only its logarithm will do.
SMALLEST_PROBABILITY = 1e-290

# The most that a tail may hold where its CDF rounds to 0 or 1: the precision of float32.
ROUNDED_MASS = 2.0**-24
ROUNDED_SCORE = -float(special.ndtri(ROUNDED_MASS))

# The square of a larger score would overflow.
LARGEST_SCORE = 1e150


def require_probabilities(cdf: FloatArray, values: FloatArray, name: str, hint: str = "") -> None:
    """Refuse a CDF that leaves [0, 1] by more than its rounding."""
    is_stray = np.abs(cdf - 0.5) > 0.5 + ROUNDED_MASS
    if is_stray.any():
        raise ValueError(
            f"{name} returned {as_written(cdf[is_stray][0])} for the value "
            f"{as_written(values[is_stray][0])}, but a CDF lies in [0, 1], even outside the "
            f"support{hint}"
        )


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
