"""The k-nearest-neighbour density estimate.

The ball that reaches the k-th nearest of n points holds a mass of about Gamma(k) / n, whose mean
logarithm is digamma(k) - ln n. Dividing by the ball's volume gives a density, and dividing by its
mass under another distribution gives a density ratio.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray

SHORTEST_DISTANCE = 1e-150  # its square is still a normal number

_SAME_POINT = 1e-9  # of a ball's radius: what two routes through arithmetic leave between copies
_FARTHEST = 100.0  # from a standard normal's centre: beyond it a ball's mass cannot be computed


class NeighbourDensity:
    """The density of `points`, of shape (n, d), from the balls that hold `k` < n of them.

    Each method answers at the points themselves, or `at` others. No point is its own neighbour,
    and neither is one that `at` shares with `points`.
    """

    def __init__(self, points: FloatArray, k: int, workers: int) -> None:
        self._points = np.ascontiguousarray(points)
        self._k = k
        self._workers = workers

    def radii(self, at: FloatArray | None = None) -> FloatArray:
        """Return the distance to the k-th nearest neighbour."""
        if at is None:
            order, distances, _ = _core.nearest_neighbours(self._points, self._k, self._workers)
            radii = np.empty(len(order))
            radii[order] = distances[:, -1]
            return radii
        distances, _ = self._index.query(np.ascontiguousarray(at), self._k + 1, self._workers)
        is_shared = distances[:, 0] <= _SAME_POINT * distances[:, -1]
        return np.where(is_shared, distances[:, -1], distances[:, -2])

    def log_volumes(self, at: FloatArray | None = None) -> FloatArray:
        """Return the log of the volume per point, which is -ln(n * density)."""
        return log_volumes(self.radii(at), self._points.shape[1], self._k)

    def log_normal_ratios(self, at: FloatArray | None = None) -> FloatArray:
        """Return ln(standard normal density / the points' density), or 0 very far out."""
        count, dim = self._points.shape
        centres = self._points if at is None else at
        squares = np.einsum("ij,ij->i", centres, centres)
        is_near = squares < _FARTHEST**2
        masses = special.chndtr(self.radii(at) ** 2 * is_near, dim, squares * is_near)
        ratios = np.log(count * np.fmax(masses, SHORTEST_DISTANCE**2)) - special.digamma(self._k)
        return np.where(is_near, ratios, 0)

    @cached_property
    def _index(self) -> _core.NeighbourIndex:
        return _core.NeighbourIndex(self._points)


def log_volumes(radii: FloatArray, dim: int, k: int) -> FloatArray:
    """Turn distances to the k-th nearest neighbour into unbiased log volumes per point."""
    log_unit_ball = dim / 2 * math.log(math.pi) - math.lgamma(dim / 2 + 1)
    log_radii = np.log(np.maximum(radii, SHORTEST_DISTANCE))
    return np.asarray(dim * log_radii + (log_unit_ball - special.digamma(k)))
