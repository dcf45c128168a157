"""From the rows that users hold to distinct points, in an order that their values alone decide."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.copies import copy_groups
from entrospan._data.mixed import MixedTable, read_mixed, read_two_mixed
from entrospan._data.precision import at_common_precision
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.serial import TimeSeries, memory_of
from entrospan.estimators._ranks import Ranked
from entrospan.estimators._sample import require_enough

MAX_COLUMNS = 256

_LABEL_ROWS = 4
_LEAST_SPACED = 64
_UNEVEN = 5.0  # the correlation of a row's count with its neighbours', times the root of n
_WEIGHT_LOST = 0.02  # by capping the counts


@dataclass(frozen=True)
class Rows:
    """Distinct `points`, with their places in the table. `memory` rows are worth one point."""

    points: FloatArray
    places: IndexArray
    memory: float

    def spaced(self) -> Rows:
        """Return rows that are nearly independent, as far as enough of them are left."""
        n, d = self.points.shape
        step = max(min(round(self.memory), n // max(_LEAST_SPACED, 4 * d)), 1)
        rows = np.sort(self.places.argsort()[::step])
        return Rows(self.points[rows], self.places[rows], max(self.memory / step, 1))


def read_pair(x: Any, y: Any, name: str, most_columns: int | None) -> tuple[MixedTable, MixedTable]:
    """Read paired tables of numbers or labels."""
    first, second = _read_variable(x, name, most_columns), _read_variable(y, "y", most_columns)
    if (n := len(first.points)) != (m := len(second.points)):
        raise ValueError(f"{name} has {n} rows, but y has {m}: they must be paired")
    return first, second


def _read_variable(x: Any, name: str, most_columns: int | None) -> MixedTable:
    """A lone column of a few kinds of text holds labels, even if they look like "0" and "1"."""
    table = read_mixed(x, name, most_columns=most_columns, labels=True)
    n, d = table.points.shape
    if table.levels and (d > 1 or len(table.levels[0]) > n / _LABEL_ROWS):
        table = read_mixed(x, name)
    _core.require_finite(table.points, name)
    return table


def read_samples(
    x: Any,
    y: Any,
    names: tuple[str, str],
    resolution: Resolution,
    time_series: TimeSeries,
    rng: np.random.Generator,
) -> list[Rows]:
    """Return two samples' distinct rows, at one precision and with finite values."""
    tables = read_two_mixed(x, y, names, MAX_COLUMNS)
    n, d = tables[0].points.shape
    steps = stated_steps(resolution, d, tables[1].columns, tables[0].given)
    for table, name in zip(tables, names, strict=True):
        require_enough(len(table.points), d, name)
    orders = [np.lexsort(table.points.T[::-1]) for table in tables]
    first, second = (table.points[order] for table, order in zip(tables, orders, strict=True))
    pool = _with_gaps_as_values(np.vstack(at_common_precision(first, second, rng, steps)))
    # What is a copy is judged on the pool, so that both samples are treated alike.
    samples = []
    for table, name, order, points, groups in zip(
        tables, names, orders, np.split(pool, [n]), np.split(copy_groups(pool), [n]), strict=True
    ):
        rows = _distinct(points, rng, groups)
        require_enough(len(rows), d, name, " that are distinct")
        memory = memory_of(table.points[np.sort(order[rows])], time_series)
        samples.append(Rows(points[rows], order[rows], memory))
    return samples


def distinct_rows(
    points: FloatArray, name: str, time_series: TimeSeries, rng: np.random.Generator, d: int = 0
) -> Rows:
    """Drop the copies, and refuse rows that are too few for `d` columns, or else for all."""
    d = d or points.shape[1]
    require_enough(len(points), d, name)
    rows = _distinct(points, rng)
    require_enough(len(rows), d, name, " that are distinct")
    as_given = points if len(rows) == len(points) else points[np.sort(rows)]
    return Rows(points.take(rows, axis=0), rows, memory_of(as_given, time_series))


def _with_gaps_as_values(points: FloatArray) -> FloatArray:
    """Give missing entries a value of their own, below the rest of their column."""
    if not (is_missing := np.isnan(points)).any():
        return points
    present = np.where(is_missing, 0, points)
    return np.where(is_missing, -2 * np.minimum(np.abs(present).max(axis=0), 1e300) - 1, points)


def _distinct(
    points: FloatArray, rng: np.random.Generator, groups: IndexArray | None = None
) -> IndexArray:
    """Pick rows with no copies among them, in sorted order.

    Copies are weights. If the weights vary with position, a row is kept with a chance in
    proportion to its own, which leaves a sample of the weighted density.
    """
    rows = points[:, 0].argsort()
    if (np.diff(points[rows, 0]) != 0).all():
        return rows
    rows = np.lexsort(points.T[::-1])
    groups = copy_groups(points) if groups is None else groups
    starts = np.flatnonzero(np.diff(groups[rows], prepend=-1))
    rows, counts = rows[starts], np.diff(starts, append=len(points))
    if counts.min() == counts.max() or not _vary_with_position(counts, points[rows], rng):
        return rows
    lost = np.cumsum(np.cumsum(np.bincount(counts)[:0:-1]))[::-1]  # by a cap of 0, 1, 2, ...
    cap = min(np.sum(lost > _WEIGHT_LOST * len(points)), 10 * counts.mean())
    return rows[cap * rng.random(len(rows)) < counts]


def _vary_with_position(counts: IndexArray, points: FloatArray, rng: np.random.Generator) -> bool:
    positions = Ranked.of(points.T).jittered(rng)
    order, _, neighbours = _core.nearest_neighbours(positions, min(16, len(points) - 1), 1)
    logs = np.log(counts[order]) - np.log(counts).mean()
    around = logs[neighbours].mean(axis=1)
    return bool(logs @ around > _UNEVEN * math.sqrt((logs @ logs) * np.mean(around**2)))
