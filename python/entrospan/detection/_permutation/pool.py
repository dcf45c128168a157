"""The pooled rows, in the forms that the components read. Nothing here knows a row's sample.

Arrays have a line for each variable, so that sorting and summing run along memory.
"""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.scaling import ColumnScaling
from entrospan.detection._permutation.regression import (
    Floats,
    linear_residuals,
    location_scale_residuals,
    standardised,
)

_LEVELS_AS_VARIABLES = 12
_NEIGHBOURS = 15
# In variables, variables and rows. These keep the time linear in the input.
_WIDEST_BLOCK, _WIDEST_GRAPH, _LARGEST_GRAPH = 128, 64, 2**15


class Pool:
    """Both samples' rows, in random order. Each column becomes one or more numeric variables.

    `owners` gives the column behind each variable. A constant column has none. Relations are
    sought within `blocks` of the variables.
    """

    def __init__(
        self,
        points: FloatArray,
        categorical: list[int],
        rng: np.random.Generator,
        workers: int,
    ) -> None:
        self.n = len(points)
        self.columns = np.ascontiguousarray(points.T)
        self.categorical = categorical
        self.variables, self.owners = as_variables(self.columns, self.categorical)
        self.rng = rng
        self._workers = workers
        self.blocks = _even_slices(len(self.variables), _WIDEST_BLOCK)

    @cached_property
    def _ranks(self) -> NDArray[np.uint32]:
        """Twice each value's mid-rank, less 1."""
        order = np.argsort(self.variables)
        order += np.arange(0, order.size, self.n)[:, np.newaxis]
        starts, lengths = runs(self.variables.take(order))
        ranks = np.empty(order.size, np.uint32)
        ranks[order.ravel()] = (2 * (starts % self.n) + lengths).repeat(lengths)
        return ranks.reshape(order.shape)

    @cached_property
    def quantiles(self) -> Floats:
        return self._ranks.astype(np.float32) / np.float32(2 * self.n)

    @cached_property
    def scores(self) -> Floats:
        """The variables' normal scores, standardised."""
        table = special.ndtri(np.arange(2 * self.n) / (2 * self.n)).astype(np.float32)
        return standardised(table[self._ranks])

    @cached_property
    def scaled(self) -> FloatArray:
        points = self.variables.T
        return ColumnScaling.robust(points).apply(points).T.clip(-1e4, 1e4)

    @cached_property
    def residuals(self) -> Floats:
        """Normal scores of each variable given the others: first by ranks, and then by values.

        Ranks follow any monotone relation, but would blur an exact linear one, such as a total.
        """
        values = standardised(self.scaled.clip(-8, 8).astype(np.float32))
        lines = [location_scale_residuals(self.scores[part]) for part in self.blocks]
        lines += [linear_residuals(values[part]) for part in self.blocks]
        return by_rank(np.vstack(lines), special.ndtri((np.arange(self.n) + 0.5) / self.n))

    @cached_property
    def neighbours(self) -> tuple[NDArray[np.uint32], Floats]:
        """Each row's nearest rows and their distances, within its part of a very large pool."""
        points = self.scaled.T
        if points.shape[1] > _WIDEST_GRAPH:
            points = points @ self.rng.normal(size=(points.shape[1], _WIDEST_GRAPH))
        points = untied(points, self.rng)
        k = min(_NEIGHBOURS, self.n - 1)
        rows, distances = np.empty((self.n, k), np.uint32), np.empty((self.n, k), np.float32)
        for part in _even_slices(self.n, _LARGEST_GRAPH):
            order, lengths, lists = _core.nearest_neighbours(points[part], k, self._workers)
            order += part.start
            rows[order], distances[order] = order[lists], lengths
        return rows, distances


def as_variables(columns: FloatArray, categorical: list[int]) -> tuple[FloatArray, IndexArray]:
    """Return numbers without gaps, and the column behind each line of them.

    The commonest levels become flags. Gaps get the median, and a flag of their own.
    """
    is_missing = np.isnan(columns)
    lines = [(j, is_missing[j]) for j in np.flatnonzero(is_missing.any(axis=1)).tolist()]
    numbers = columns.copy()
    for j, gaps in lines:
        numbers[j, gaps] = 0 if gaps.all() else np.quantile(columns[j, ~gaps], 0.5, method="lower")
    for j in categorical:
        numbers[j] = 0
        counts = np.bincount(columns[j, ~is_missing[j]].astype(np.intp))
        levels = np.argsort(-counts, kind="stable")[:_LEVELS_AS_VARIABLES]
        levels = levels[counts[levels] > 1][: 1 if np.count_nonzero(counts) == 2 else None]
        lines += [(j, columns[j] == level) for level in levels]
    variables = np.vstack([numbers, *(line for _, line in lines)]) if lines else numbers
    owners = np.array([*range(len(columns)), *(j for j, _ in lines)])
    varies = variables.min(axis=1) < variables.max(axis=1)
    return variables[varies], owners[varies]


def runs(ordered: FloatArray) -> tuple[IndexArray, IndexArray]:
    """Return the flat position and the length of each run of equal values in sorted lines."""
    is_start = np.ones(ordered.size + 1, bool)
    is_start[:-1].reshape(ordered.shape)[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    bounds = np.flatnonzero(is_start)
    return bounds[:-1], np.diff(bounds)


def by_rank(lines: NDArray[np.floating], scores: NDArray[np.floating]) -> Floats:
    """Give each line's least value the first of the `scores`, and so on. Ties fall at random."""
    scored = np.empty(lines.shape, np.float32)
    np.put_along_axis(scored, np.argsort(lines), scores.astype(np.float32), axis=1)
    return scored


def untied(scaled: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Dequantise slightly. Equal rows would all link to one of them, which drowns other edges."""
    return np.ascontiguousarray(scaled + 1e-5 * rng.random(scaled.shape))


def _even_slices(count: int, longest: int) -> list[slice]:
    bounds = np.linspace(0, count, -(-count // longest) + 1).astype(int).tolist()
    return [slice(*ends) for ends in pairwise(bounds)]
