"""Stretches columns until neighbours differ equally in each of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.scaling import LARGEST_COORDINATE, ColumnScaling

# Balancing looks at neighbourhoods of 1/64 of the data: wide enough to feel a cluster's shape.
_BALANCE_POINTS = 1024
_BALANCE_NEIGHBOURS = 16
_BALANCE_ROUNDS = 10
_BALANCED = 0.03
_BALANCE_MAX_DIM = 8  # in more dimensions such a neighbourhood spans each whole column
_MAX_STRETCH = 4.0  # a column with few levels would be stretched for ever


def balanced(scaling: ColumnScaling, distinct: FloatArray) -> ColumnScaling:
    """A row of round clusters is wide, so scaling by overall spread alone would squash them."""
    sample = scaling.apply(distinct[:: -(-len(distinct) // _BALANCE_POINTS)])
    varies = np.ptp(sample, axis=0) > 0
    if not 2 <= varies.sum() <= _BALANCE_MAX_DIM or len(sample) < 8 * _BALANCE_NEIGHBOURS:
        return scaling
    stretch = np.ones(len(varies))
    for _ in range(_BALANCE_ROUNDS):
        shares = _shares_of_neighbour_distance(sample * stretch)[varies]
        stretch[varies] /= shares * len(shares) + 1e-3
        stretch = stretch.clip(1 / _MAX_STRETCH, _MAX_STRETCH)
        if np.abs(shares * len(shares) - 1).max() < _BALANCED:
            break
    return replace(scaling, scales=scaling.scales / stretch)


def _shares_of_neighbour_distance(points: FloatArray) -> FloatArray:
    """Return each column's share of the squared distance to neighbours, all points alike."""
    order, distances, rows = _core.nearest_neighbours(points, _BALANCE_NEIGHBOURS, 1)
    weights = 1 / np.maximum(distances[:, -1], 1 / LARGEST_COORDINATE) ** 2
    squares = np.array(
        [
            (np.square(column[rows] - column[:, np.newaxis]).T @ weights).sum()
            for column in points[order].T
        ]
    )
    return np.asarray(squares / squares.sum())
