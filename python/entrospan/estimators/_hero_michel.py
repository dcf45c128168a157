"""Equation (4) of Hero and Michel.

Raise each edge of the tree of n points to the power gamma = d (1 - alpha), and call their sum L.
Then the entropy of order alpha, which the paper calls nu, is about

    ln(L / n^alpha) / (1 - alpha) + beta.

We choose the constant beta for each n, so that as many uniform points have an entropy of 0.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from entrospan import _core
from entrospan._cache import remembered
from entrospan._data.arrays import FloatArray
from entrospan.estimators._means import exponential_mean, influence_variance, one_minus
from entrospan.estimators._tree_correction import null_generator
from entrospan.estimators._uncertainty import Estimate, entropy_is_bounded

_POINTS_SIMULATED = 2**16
_NOISE_POINTS = 256  # the null variance, times n, hardly changes beyond this


def hero_michel_entropy(
    points: FloatArray, orders: Sequence[float], kept: int, workers: int
) -> list[Estimate]:
    """Estimate the entropy of the `kept` densest of the distinct `points`, at each order."""
    n, d = points.shape
    log_volumes = d * np.log(_core.kmst(points, kept, 1.0, True, workers)[2])
    estimates = []
    for alpha in orders:
        t = one_minus(alpha)
        # length^gamma = exp(t * log volume), so this is ln(L / edges) / (1 - alpha).
        log_length = exponential_mean(log_volumes, t)
        uniform_log_length, uniform_variance, noise = _uniform_moments(kept, d, t, workers)
        # What the edges vary by beyond uniform ones is the variance of the density's own term.
        unevenness = max(influence_variance(log_volumes, t) - uniform_variance, 0)
        unevenness /= 1 + t**2 * uniform_variance
        variance = noise * (1 + t**2 * unevenness + 1 / _replicates(kept)) + alpha**2 * unevenness
        # The kept region's edge moves too, and its density is about that far from the typical.
        variance += (1 - kept / n) * 3 * unevenness
        bounded = kept < n or entropy_is_bounded(log_volumes, 2, t)
        error = math.sqrt(variance / kept)
        estimates.append(Estimate(log_length - uniform_log_length, error, alpha, bounded))
    return estimates


def _replicates(n: int) -> int:
    return min(max(_POINTS_SIMULATED // n, 2), 48)


@functools.lru_cache(maxsize=1024)
def _uniform_moments(n: int, d: int, t: float, workers: int) -> tuple[float, float, float]:
    """Return the mean of uniform trees, the variance of an edge, and n times that of a tree."""
    volumes = remembered(_uniform_volumes, n, d, workers=workers).ravel()
    size = min(n, _NOISE_POINTS)
    trees = remembered(_uniform_volumes, size, d, workers=workers)
    noise = size * float(np.var([exponential_mean(tree, t) for tree in trees], ddof=1))
    return exponential_mean(volumes, t), influence_variance(volumes, t), noise


def _uniform_volumes(n: int, d: int, workers: int) -> FloatArray:
    generator = null_generator(n, d)
    samples = (generator.random((n, d)) for _ in range(_replicates(n)))
    return d * np.log([_core.emst(sample, workers)[2] for sample in samples])
