"""Gross outliers: points so far out that they would sway the fit to all the others."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.scaling import ColumnScaling
from entrospan._maps.cloud import Cloud

MOST_LEFT_OUT = 0.01  # of the rows

_FENCE = 8.0  # in robust standard deviations
_JUMP = 3.0  # in distance from the centre: a tail, however heavy, seldom has so wide a gap
_REACH = 5.5  # in normal scores: a reference puts one value in 25 million beyond it


def are_gross(standardised: Cloud) -> NDArray[np.bool_]:
    """Mark the few points that lie beyond a wide gap, far from the rest."""
    distances, n = np.abs(standardised.values).max(axis=0), standardised.size
    if distances.max() < _FENCE:
        return np.zeros(n, dtype=bool)
    farthest = np.sort(distances)[-1 - max(int(MOST_LEFT_OUT * n), 1) :]
    is_gap = farthest[1:] > np.maximum(_JUMP * farthest[:-1], _FENCE)
    return np.asarray(distances >= farthest[1:][is_gap].min(initial=np.inf))


def are_trimmed_first(
    points: FloatArray, kept: int, workers: int, are_scores: bool = False
) -> NDArray[np.bool_]:
    """Mark the points that are both sparse and far from the `kept` densest ones.

    Far in a reference's tail any stray point is dense relative to it. Those are marked too, but a
    real cluster out there is not.
    """
    if kept >= len(points):
        return np.zeros(len(points), dtype=bool)
    core = _core.densest_rows(ColumnScaling.robust(points).apply(points), kept, workers)
    is_far = np.abs(ColumnScaling.robust(points[core]).apply(points)).max(axis=1) > _FENCE
    if are_scores:
        is_far &= (np.abs(points) > _REACH).any(axis=1)
    is_far[core] = False
    return np.asarray(is_far)
