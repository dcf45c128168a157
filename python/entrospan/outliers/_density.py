"""How much room each point has, judged by its neighbours and by the subtree that it can join."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._density import log_volumes
from entrospan.outliers._shapes import needle_gains, thinness

# Given points and their log volumes, the log volumes against which those are measured.
Baseline: TypeAlias = Callable[[FloatArray, FloatArray], FloatArray]

_SHORTEST_DISTANCE = 1e-150
_NEAREST_SHARE = 1 / 64  # of the neighbourhood's radius: one close twin is no proof of density


@dataclass(frozen=True)
class Volumes:
    """The log volume per point in balls out to each point's neighbours, less the baseline."""

    mean: FloatArray
    outer: FloatArray  # in the largest ball


class DensityModel:
    """Scores distinct points, and new ones among them, by an estimate of their log density.

    A point's cost is the log of the volume that it has to itself, less the baseline. Its level is
    the least cost at which a subtree of several points, none costlier, runs through it. Chance
    clumps of clutter are cheap but join no such subtree. The score is minus the mean of the two.

    `counts` says how many points each one stands for, and `dim` how many columns vary.
    """

    def __init__(
        self,
        points: FloatArray,
        counts: IndexArray,
        *,
        dim: int,
        neighbours: int,
        baseline: Baseline | None,
        workers: int,
    ) -> None:
        self.dim = dim
        order, distances, rows = _core.nearest_neighbours(points, neighbours, workers)
        points, counts = points.take(order, axis=0), counts[order]
        self._points = points
        self._counts = counts if counts.max() > 1 else None
        self._neighbours = neighbours
        self._links = max(1, neighbours * 3 // 8)
        self._baseline = baseline
        self._workers = workers

        volumes = self._volumes(points, counts, distances, rows)
        self._outer = volumes.outer
        self._thinness = thinness(points, rows, volumes.mean, dim)
        own_costs, costs = self._costs(points, rows, volumes)
        subtree_size = max(2, neighbours * 3 // 4)
        levels = _core.subtree_levels(costs, np.argsort(costs), rows, self._links, subtree_size)
        # Its whole neighbourhood is always a subtree that a point can join.
        self._levels = np.minimum(levels, np.maximum(costs, volumes.outer))
        self._scores = -(costs + self._levels) / 2
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        self.scores, self.own_costs = self._scores[places], own_costs[places]
        self.outer = self._outer[places]

    @cached_property
    def index(self) -> _core.NeighbourIndex:
        return _core.NeighbourIndex(self._points)

    def look_up(self, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return new points' own costs and scores. A fitted point keeps its score."""
        distances, rows = self.index.query(points, self._neighbours, self._workers)
        is_fitted = distances[:, 0] == 0
        volumes = self._volumes(points, np.ones(len(rows), dtype=np.int64), distances, rows)
        own_costs, costs = self._costs(points, rows, volumes)
        joined = np.minimum(self._levels[rows[:, : self._links]].min(axis=1), volumes.outer)
        scores = -(costs + np.maximum(costs, joined)) / 2
        return own_costs, np.where(is_fitted, self._scores[rows[:, 0]], scores)

    def _volumes(
        self, points: FloatArray, copies: IndexArray, distances: FloatArray, rows: IndexArray
    ) -> Volumes:
        radii = np.maximum(distances[:, -1], _SHORTEST_DISTANCE)
        outer = log_volumes(radii, self.dim, self._neighbours)
        # Single precision is ample for these logarithms, and several times faster.
        shares = np.divide(distances, radii[:, np.newaxis], out=np.empty(rows.shape, np.float32))
        logs = np.log(np.maximum(shares, _NEAREST_SHARE, out=shares), out=shares)
        ranks = np.arange(1, self._neighbours + 1)
        mean = outer + special.digamma(ranks[-1]) - special.digamma(ranks).mean()
        mean += self.dim * _row_means(logs)
        if self._counts is not None:
            # A ball holds every copy of the point itself and of the neighbours before its last.
            met = self._counts[rows]
            crowding = np.log((np.cumsum(met, axis=1) - met + copies[:, np.newaxis]) / ranks)
            mean, outer = mean - _row_means(crowding), outer - crowding[:, -1]
        usual = 0.0 if self._baseline is None else self._baseline(points, mean)
        return Volumes(mean - usual, outer - usual)

    def _costs(
        self, points: FloatArray, rows: IndexArray, volumes: Volumes
    ) -> tuple[FloatArray, FloatArray]:
        """Return the costs from each point's own neighbourhood alone, and the full costs.

        Thin shapes stand out along a needle. Solid ones gain from the neighbours' view too.
        """
        thin, solid = self._thinness, 1 - self._thinness
        own_costs = solid * volumes.outer
        if thin:
            gains = needle_gains(self._points, points, rows, self.dim, self._workers)
            own_costs += thin * (volumes.mean - gains)
        if not solid:
            return own_costs, own_costs
        return own_costs, own_costs + solid * (
            _row_means(self._outer.take(rows)) - volumes.outer
        ) / 2


def _row_means(values: NDArray[np.floating]) -> FloatArray:
    return np.asarray(np.einsum("ij->i", values) / values.shape[1])  # mean is slow on short rows
