"""Points so far out that they would sway the fit which is meant to trim them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.estimators._sample import standardise

_FENCE = 8.0  # in scales of the densest points
_REACH = 5.5  # in normal scores: a reference puts one value in 25 million beyond it


def tame_rows(points: FloatArray, kept: int, workers: int, are_scores: bool) -> NDArray[np.bool_]:
    """Mark all but the points that are both sparse and far from the `kept` densest ones.

    Far in a reference's tail any stray point is dense relative to it. Those count as wild too, but
    a real cluster out there does not.
    """
    cloud = standardise(points).cloud
    core = _core.densest_rows(np.ascontiguousarray(cloud.T), kept, workers)
    low, centre, high = np.quantile(cloud[:, core], [0.1, 0.5, 0.9], axis=1, keepdims=True)
    tame = (np.abs(cloud - centre) <= _FENCE * (high - low) / 2.56).all(axis=0)
    if are_scores:
        tame |= (np.abs(points) <= _REACH).all(axis=1)
    tame[core] = True
    return np.asarray(tame)
