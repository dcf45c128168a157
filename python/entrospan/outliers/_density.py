"""How much room each point has, judged by its neighbours and by the subtree that it can join."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._validation import FloatArray, IndexArray

# Given points and their log volumes, the log volumes against which those are measured.
Baseline: TypeAlias = Callable[[FloatArray, FloatArray], FloatArray]

_SHORTEST_DISTANCE = 1e-150
_NEAREST_SHARE = 1 / 64  # of the neighbourhood's radius: one close twin is no proof of density

# Thinness is the dimension of the typical neighbourhood over that of the densest ones.
_SOLID, _THIN = 1.05, 1.2
_DENSEST_POINTS = (30, 400)


@dataclass(frozen=True)
class Neighbourhoods:
    """Each point's neighbours, and the log volume per point in balls out to them."""

    rows: IndexArray
    inner: FloatArray  # the mean over the nearer half of the balls
    overall: FloatArray  # the mean over all of them
    outer: FloatArray  # the largest ball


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
        self._points = points
        self._counts = counts if counts.max() > 1 else None
        self._neighbours = neighbours
        self._links = max(1, neighbours * 3 // 8)
        self._baseline = baseline
        self._workers = workers

        near = self._measure(points, counts, *nearest_neighbours(points, neighbours, workers))
        self.overall, self.outer = near.overall, near.outer
        self._inner_weight = _thinness_weight(near)
        costs = self._costs(near)
        subtree_size = max(2, neighbours * 3 // 4)
        levels = _core.subtree_levels(
            costs, np.argsort(costs), near.rows, self._links, subtree_size
        )
        # Its whole neighbourhood is always a subtree that a point can join.
        self._levels = np.minimum(levels, np.maximum(costs, near.outer))
        self.scores = -(costs + self._levels) / 2

    @cached_property
    def index(self) -> _core.NeighbourIndex:
        return _core.NeighbourIndex(self._points)

    def look_up(self, points: FloatArray) -> tuple[Neighbourhoods, FloatArray]:
        """Return new points' neighbourhoods and scores. A fitted point keeps its own score."""
        distances, rows = self.index.query(points, self._neighbours, self._workers)
        is_fitted = distances[:, 0] == 0
        near = self._measure(points, np.ones(len(rows), dtype=np.int64), distances, rows)
        costs = self._costs(near)
        joined = np.minimum(self._levels[rows[:, : self._links]].min(axis=1), near.outer)
        scores = -(costs + np.maximum(costs, joined)) / 2
        return near, np.where(is_fitted, self.scores[rows[:, 0]], scores)

    def _measure(
        self, points: FloatArray, copies: IndexArray, distances: FloatArray, rows: IndexArray
    ) -> Neighbourhoods:
        volumes = log_volumes(distances, self.dim)
        if self._counts is not None:
            # A ball holds every copy of the point itself and of the neighbours before its last.
            met = self._counts[rows]
            held = np.cumsum(met, axis=1) - met + copies[:, np.newaxis]
            volumes -= np.log(held / np.arange(1, self._neighbours + 1))
        inner, overall = _row_means(volumes[:, : (self._neighbours + 1) // 2]), _row_means(volumes)
        usual = 0.0 if self._baseline is None else self._baseline(points, overall)
        return Neighbourhoods(rows, inner - usual, overall - usual, volumes[:, -1] - usual)

    def _costs(self, near: Neighbourhoods) -> FloatArray:
        """Thin shapes stand out at the nearest neighbours; solid ones gain from a wider view."""
        wide = (near.outer + _row_means(self.outer[near.rows])) / 2
        return self._inner_weight * near.inner + (1 - self._inner_weight) * wide


def nearest_neighbours(points: FloatArray, k: int, workers: int) -> tuple[FloatArray, IndexArray]:
    distances, rows = _core.NeighbourIndex(points).query(points, k + 1, workers)
    return distances[:, 1:].copy(), rows[:, 1:].copy()


def log_volumes(distances: FloatArray, dim: int, first_rank: int = 1) -> FloatArray:
    """Turn distances to successive neighbours, in place, into unbiased log volumes per point."""
    floor = np.maximum(_NEAREST_SHARE * distances[:, -1:], _SHORTEST_DISTANCE)
    volumes = np.log(np.maximum(distances, floor, out=distances), out=distances)
    volumes *= dim
    log_unit_ball = dim / 2 * np.log(np.pi) - special.gammaln(dim / 2 + 1)
    volumes += log_unit_ball - special.digamma(first_rank + np.arange(distances.shape[1]))
    return volumes


def _thinness_weight(near: Neighbourhoods) -> float:
    """Return 0 if the densest points fill the space around them, up to 1 if they form filaments."""
    count = min(len(near.outer), int(np.clip(len(near.outer) // 20, *_DENSEST_POINTS)))
    densest = np.argpartition(near.outer, count - 1)[:count]
    # In a solid region the volume per point is the same at every radius, which gives 1 here.
    growth = np.maximum(1 + near.outer - near.overall, 0.1)
    thinness = np.median(growth[densest]) / np.median(growth)
    return float(np.interp(thinness, [_SOLID, _THIN], [0, 1]))


def _row_means(values: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij->i", values) / values.shape[1])  # mean is slow on short rows
