"""Mutual information: once each variable is a standard normal, so is the product of the two."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import special

from entrospan._validation import FloatArray
from entrospan.estimators._auto import auto_entropy
from entrospan.estimators._balls import local_misfits
from entrospan.estimators._cloud import Warped
from entrospan.estimators._estimate import Figure
from entrospan.estimators._gaussianise import gaussianise
from entrospan.estimators._sample import Draw, require_full_rank, standardise


def auto_information(
    variables: Sequence[FloatArray], orders: Sequence[float], draw: Draw, workers: int
) -> list[Figure]:
    """Estimate the joint density's divergence from the product of the `variables`' own."""
    whites = [_normal_scores(points) for points in variables]
    scores = np.vstack([each.cloud for each in whites])
    require_full_rank(scores.T, "x and y, after ranking,")
    start, n = Warped.against_normal(scores), scores.shape[1]
    for white in whites:
        if len(white.cloud) > 1:
            start = start.then(scores, _log_density_over_normal(white, draw, workers), 0)
    # The estimate allows for fitting means and covariances, but each variable's own are exact here.
    known = sum(_moments(len(white.cloud)) for white in whites) / (2 * n)
    entropies = auto_entropy(start, orders, n, draw, workers)
    return [
        Figure(order * known - value, error, bounded)
        for (value, error, bounded), order in zip(entropies, orders, strict=True)
    ]


def _normal_scores(points: FloatArray) -> Warped:
    n, d = points.shape
    if d > 1:
        return gaussianise(Warped(standardise(points)[0], np.zeros(n)))[0].white
    scores = np.empty((1, n))
    scores[0, points[:, 0].argsort()] = special.ndtri((np.arange(n) + 0.5) / n)
    return Warped(scores, np.zeros(n)).white


def _log_density_over_normal(white: Warped, draw: Draw, workers: int) -> FloatArray | float:
    """Return what the maps have left of a vector variable's own shape.

    Its mean comes from the same estimator as the joint value, so that their biases cancel.
    """
    d, n = white.cloud.shape
    (entropy,) = auto_entropy(Warped.against_normal(white.cloud), [1.0], n, draw, workers)
    divergence = _moments(d) / (2 * n) - entropy.value
    if divergence < entropy.error:
        return divergence
    misfits = local_misfits(white, workers)
    return np.asarray(divergence + misfits.mean() - misfits)


def _moments(d: int) -> float:
    return d * (d + 3) / 2
