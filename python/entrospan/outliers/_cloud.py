"""Points without their repeats, and their neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray

_Scalar = TypeVar("_Scalar", bound=np.generic)


@dataclass(frozen=True)
class DistinctRows:
    """The distinct rows of an array, sorted, so that nothing depends on the order they came in."""

    points: FloatArray
    counts: IndexArray
    inverse: IndexArray  # points[inverse] is the original array


class Neighbourhoods(NamedTuple):
    """Some points, and for each its nearest rows of a cloud."""

    centres: FloatArray
    distances: FloatArray
    rows: IndexArray

    def unless_fitted(self, scores: FloatArray, fitted: FloatArray) -> FloatArray:
        """Return `scores`, but the `fitted` one where a centre is a point of the cloud."""
        return np.where(self.distances[:, 0] == 0, fitted[self.rows[:, 0]], scores)


@dataclass(frozen=True)
class Cloud:
    """Distinct rows, whose neighbourhoods hold `k` points each."""

    points: FloatArray
    counts: IndexArray
    inverse: IndexArray
    k: int
    workers: int

    def around(self, points: FloatArray) -> Neighbourhoods:
        points = np.ascontiguousarray(points)
        return Neighbourhoods(points, *self._index.query(points, self.k, self.workers))

    @cached_property
    def _index(self) -> _core.NeighbourIndex:
        return _core.NeighbourIndex(self.points)


def find_neighbours(distinct: DistinctRows, k: int, workers: int) -> tuple[Cloud, Neighbourhoods]:
    """Return the rows, renumbered so that neighbours lie close in memory, and their neighbours."""
    points, counts = distinct.points, distinct.counts
    if len(points) == 1:  # nothing to measure against, so invent a neighbour
        points, counts = np.vstack([points, points + 1]), np.append(counts, 1)
    k = neighbourhood_size(k, len(points))
    order, distances, rows = _core.nearest_neighbours(points, k, workers)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    cloud = Cloud(points.take(order, axis=0), counts[order], places[distinct.inverse], k, workers)
    return cloud, Neighbourhoods(cloud.points, distances, rows)


def neighbourhood_size(k: int, count: int) -> int:
    return min(k, max(1, count // 4))


def distinct_rows(points: FloatArray) -> DistinctRows:
    """Do the work of ``np.unique(axis=0)``, at a twentieth of its cost on continuous data."""
    order = np.argsort(points[:, 0])
    rows = points.take(order, axis=0)
    is_new = np.ones(len(rows), dtype=bool)
    tied = np.flatnonzero(rows[1:, 0] == rows[:-1, 0])
    if len(tied):
        in_run = np.zeros(len(rows), dtype=bool)
        in_run[tied] = in_run[tied + 1] = True
        order[in_run] = order[in_run][np.lexsort(rows[in_run].T[::-1])]
        rows = points.take(order, axis=0)
        is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
        rows = rows[is_new]
    inverse = np.empty_like(order)
    inverse[order] = np.cumsum(is_new) - 1
    return DistinctRows(rows, np.bincount(inverse), inverse)


def thinned(rows: NDArray[_Scalar], most: int) -> NDArray[_Scalar]:
    """Return every so many of the rows, so that at most `most` are left."""
    return rows[:: -(-len(rows) // most)]


def sample_rows(counts: IndexArray, most: int) -> IndexArray:
    """Return evenly spaced distinct rows, each about as often as the data holds it."""
    return thinned(np.repeat(np.arange(len(counts)), counts), most)
