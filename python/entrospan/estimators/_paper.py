"""Equation (4) of Hero and Michel: a tree's length, against that of as many uniform points."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from entrospan import _core
from entrospan._cache import remembered
from entrospan._data.arrays import FloatArray
from entrospan.estimators._calibration import null_generator
from entrospan.estimators._estimate import Figure
from entrospan.estimators._means import tilt_of, tilted_mean, tilted_variance
from entrospan.estimators._tails import entropy_is_bounded

_POINTS_SIMULATED = 2**16
_NOISE_POINTS = 256  # the null variance, times n, hardly changes beyond this


def paper_entropy(
    points: FloatArray, orders: Sequence[float], kept: int, workers: int
) -> list[Figure]:
    """Estimate the entropy of the `kept` densest of the distinct `points`, at each order."""
    n, d = points.shape
    lengths = _core.kmst(points, kept, 1.0, True, workers)[2]
    volumes = d * np.log(lengths)
    figures = []
    for order in orders:
        tilt = tilt_of(order)
        uniform_mean, uniform_spread, uniform_noise = _uniform_moments(kept, d, tilt, workers)
        # What the edges vary by beyond uniform ones is the variance of the density's own term.
        unevenness = max(tilted_variance(volumes, tilt) - uniform_spread, 0)
        unevenness /= 1 + tilt**2 * uniform_spread
        variance = uniform_noise * (1 + tilt**2 * unevenness) + order**2 * unevenness
        # The kept region's edge moves too, and its density is about that far from the typical.
        variance += (1 - kept / n) * 3 * unevenness
        variance += uniform_noise / _replicates(kept)
        value = tilted_mean(volumes, tilt) - uniform_mean
        bounded = kept < n or entropy_is_bounded(volumes, 2, tilt)
        figures.append(Figure(value, math.sqrt(variance / kept), bounded))
    return figures


def _replicates(n: int) -> int:
    return min(max(_POINTS_SIMULATED // n, 2), 48)


@functools.lru_cache(maxsize=1024)
def _uniform_moments(n: int, d: int, tilt: float, workers: int) -> tuple[float, float, float]:
    """Return the mean of uniform trees, the variance of an edge, and n times that of a tree."""
    volumes = remembered(_uniform_volumes, n, d, workers=workers).ravel()
    size = min(n, _NOISE_POINTS)
    trees = remembered(_uniform_volumes, size, d, workers=workers)
    noise = size * float(np.var([tilted_mean(tree, tilt) for tree in trees], ddof=1))
    return tilted_mean(volumes, tilt), tilted_variance(volumes, tilt), noise


def _uniform_volumes(n: int, d: int, workers: int) -> FloatArray:
    generator = null_generator(n, d)
    samples = (generator.random((n, d)) for _ in range(_replicates(n)))
    return d * np.log([_core.emst(sample, workers)[2] for sample in samples])
