"""The coordinates in which rows are compared when there is no background.

The table `parts` of bench/outliers.py shows what each step is worth.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.scaling import LARGEST_COORDINATE, ROUNDING_ERROR, ColumnScaling
from entrospan._data.ties import local_cells
from entrospan._density import SHORTEST_DISTANCE, NeighbourDensity
from entrospan.outliers._cloud import (
    DistinctRows,
    distinct_rows,
    neighbourhood_size,
    sample_rows,
    thinned,
)

_MOST_DEPARTURES = 0.01  # of the rows; with more, a constant column is a flag or a sparse one
_DEPARTURE = 1000.0  # its distance, in the other columns' standard deviations

# Neighbourhoods of 1/64 of the data are wide enough to feel a cluster's shape.
_SAMPLE_POINTS = 1024
_NEIGHBOURS = 16
_BALANCE_ROUNDS = 10
_BALANCED = 0.03
_BALANCE_MAX_DIM = 8  # in more dimensions such a neighbourhood spans each whole column
_MAX_STRETCH = 4.0

_NEAREST = 3  # about the length of a tree's edge away
_FINE = 0.5  # a step below this share of that length is as good as continuous
_RARE = 0.002  # of the rows, at each end of a coarse column

_PROBES = 768


class TableSpace:
    """Scales each column robustly, then by its kind: constant, coarse or continuous.

    `is_constant` marks the columns that all but a few rows agree on, and `dim` counts the others.
    `steps` holds the usual gap between a value and the next, in the new coordinates.
    """

    def fit(self, points: FloatArray) -> DistinctRows:
        """Choose the coordinates, and return the points in them."""
        self._scaling = ColumnScaling.robust(points)
        self.is_constant = _constant_columns(points, self._scaling.centres)
        self.dim = max(1, int(np.sum(~self.is_constant)))
        distinct = distinct_rows(self._scaled(points))
        self._sample = distinct.points[sample_rows(distinct.counts, 4 * _SAMPLE_POINTS)]
        cells = local_cells(self._sample)
        # From an atom, the step to the column's other values is its scale.
        steps = np.median(np.where(cells.is_atom, 1, cells.below + cells.above), axis=0)
        steps[self.is_constant] = 0
        thin = thinned(distinct.points, _SAMPLE_POINTS)
        radius = _usual_radius(thin) * (len(thin) / len(distinct.points)) ** (1 / self.dim)
        is_continuous = ~self.is_constant & (steps < _FINE * radius)
        self._is_discrete = cells.is_atom | ~is_continuous
        # A step wider than a neighbourhood would cut the rows into layers, and the rarer layers
        # would pass for outliers. So flags, ratings and counts are shrunk until their layers touch.
        self._stretch: FloatArray = radius / np.maximum(steps, radius)
        self._shrunk = np.flatnonzero(steps > radius)
        self._usual_range = np.quantile(self._sample, [_RARE, 1 - _RARE], axis=0)[:, self._shrunk]
        if self.dim <= _BALANCE_MAX_DIM and len(thin) >= 8 * _NEIGHBOURS:
            self._stretch *= _balancing_stretch(thin * self._stretch, is_continuous)
        self.steps = steps * self._stretch
        return replace(distinct, points=self._stretched(distinct.points))

    def embed(self, points: FloatArray) -> FloatArray:
        return self._stretched(self._scaled(points))

    def probes(self, trim: float, rng: np.random.Generator) -> FloatArray:
        """Draw evenly from the rows' box, with the share `trim` cut off each side of each column.

        Atoms and coarse values are as common as in the data, so that they never count as signal.
        """
        rows = rng.integers(len(self._sample), size=(_PROBES, len(self.steps)))
        low, high = np.quantile(self._sample, [trim, 1 - trim], axis=0)
        even = rng.uniform(low, high, rows.shape)
        is_discrete = np.take_along_axis(self._is_discrete, rows, axis=0)
        observed = np.take_along_axis(self._sample, rows, axis=0)
        return self._stretched(np.where(is_discrete, observed, even))

    def _stretched(self, scaled: FloatArray) -> FloatArray:
        """Beyond its usual values a coarse column is not shrunk, so a stray value stays far."""
        stretched, coarse = scaled * self._stretch, scaled[:, self._shrunk]
        usual = coarse.clip(*self._usual_range)
        stretched[:, self._shrunk] = usual * self._stretch[self._shrunk] + (coarse - usual)
        return stretched

    def _scaled(self, points: FloatArray) -> FloatArray:
        scaled, constant = self._scaling.apply(points), self.is_constant
        departs = _departs(points[:, constant], self._scaling.centres[constant])
        scaled[:, constant] = np.where(departs, np.copysign(_DEPARTURE, scaled[:, constant]), 0)
        return scaled


def _usual_radius(points: FloatArray) -> float:
    if len(points) == 1:
        return 1.0
    density = NeighbourDensity(points, neighbourhood_size(_NEAREST, len(points)), 1)
    return max(float(np.median(density.radii())), SHORTEST_DISTANCE)


def _departs(points: FloatArray, constants: FloatArray) -> NDArray[np.bool_]:
    """Mark the values that differ from their column's constant by more than its storage can."""
    with np.errstate(over="ignore"):
        single = constants.astype(np.float32)
        gaps = np.abs(points - constants)
    # What float32 makes of the constant, and the short decimal that it may have come from.
    is_respelt = (points == single) | (points == single.astype(str).astype(float))
    return np.asarray(gaps > np.where(is_respelt, 2.0**-23, ROUNDING_ERROR) * np.abs(constants))


def _constant_columns(points: FloatArray, centres: FloatArray) -> NDArray[np.bool_]:
    """The allowance is for the whole table: among many sparse columns a rare value is no news."""
    departures = np.full(len(centres), len(points))
    hopeful = np.mean(_departs(thinned(points, _SAMPLE_POINTS), centres), axis=0) < 0.9
    departures[hopeful] = np.count_nonzero(_departs(points[:, hopeful], centres[hopeful]), axis=0)
    order = np.argsort(departures)
    is_constant = np.empty(len(centres), dtype=bool)
    is_constant[order] = np.cumsum(departures[order]) <= max(1, _MOST_DEPARTURES * len(points))
    return is_constant


def _balancing_stretch(points: FloatArray, chosen: NDArray[np.bool_]) -> FloatArray:
    """Stretch the `chosen` columns until neighbours differ equally in each of them.

    A row of round clusters is wide, so scaling by overall spread alone would squash them.
    """
    stretch = np.ones(len(chosen))
    for _ in range(_BALANCE_ROUNDS if chosen.sum() > 1 else 0):
        squares = _squared_steps_to_neighbours(points * stretch)[chosen]
        shares = squares / squares.mean()
        stretch[chosen] /= shares + 1e-3
        stretch = stretch.clip(1 / _MAX_STRETCH, _MAX_STRETCH)
        if np.abs(shares - 1).max() < _BALANCED:
            break
    return stretch


def _squared_steps_to_neighbours(points: FloatArray) -> FloatArray:
    """Return each column's sum of squares, with every neighbourhood scaled to radius 1."""
    order, distances, rows = _core.nearest_neighbours(points, _NEIGHBOURS, 1)
    weights = 1 / np.maximum(distances[:, -1], 1 / LARGEST_COORDINATE) ** 2
    return np.array(
        [
            (np.square(column[rows] - column[:, np.newaxis]).T @ weights).sum()
            for column in points[order].T
        ]
    )
