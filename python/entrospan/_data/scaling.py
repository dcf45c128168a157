"""Puts columns on one scale, so that distances do not depend on their units."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray

LARGEST_COORDINATE = 1e100  # squared distances must not overflow

_SCALE_POINTS = 4096

# Balancing looks at neighbourhoods of 1/64 of the data: wide enough to feel a cluster's shape.
_BALANCE_POINTS = 1024
_BALANCE_NEIGHBOURS = 16
_BALANCE_ROUNDS = 10
_BALANCED = 0.03
_BALANCE_MAX_DIM = 8  # in more dimensions such a neighbourhood spans each whole column
_MAX_STRETCH = 4.0  # a column with few levels would be stretched for ever


@dataclass(frozen=True)
class ColumnScaling:
    """Centres and scales that follow the columns' units, so that the result does not."""

    centres: FloatArray
    scales: FloatArray
    varying_columns: int

    @classmethod
    def robust(cls, points: FloatArray) -> ColumnScaling:
        """Find each column's median, and a standard deviation that wild values do not move."""
        centres, scales = np.transpose([_centre_and_scale(column) for column in points.T])
        # A constant column has no spread to go by. Its scale matters only to new points.
        fallbacks = np.where(centres == 0, 1, np.abs(centres))
        return cls(centres, np.where(scales > 0, scales, fallbacks), int(np.count_nonzero(scales)))

    def balanced(self, distinct: FloatArray) -> ColumnScaling:
        """Stretch columns until neighbours differ equally in each of them.

        A row of round clusters is wide, so scaling by overall spread alone would squash them.
        """
        sample = self.apply(distinct[:: -(-len(distinct) // _BALANCE_POINTS)])
        varies = np.ptp(sample, axis=0) > 0
        if not 2 <= varies.sum() <= _BALANCE_MAX_DIM or len(sample) < 8 * _BALANCE_NEIGHBOURS:
            return self
        stretch = np.ones(len(varies))
        for _ in range(_BALANCE_ROUNDS):
            shares = _shares_of_neighbour_distance(sample * stretch)[varies]
            stretch[varies] /= shares * len(shares) + 1e-3
            stretch = stretch.clip(1 / _MAX_STRETCH, _MAX_STRETCH)
            if np.abs(shares * len(shares) - 1).max() < _BALANCED:
                break
        return replace(self, scales=self.scales / stretch)

    def apply(self, points: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            scaled = (points - self.centres) / self.scales
        return np.clip(scaled, -LARGEST_COORDINATE, LARGEST_COORDINATE, out=scaled)


def _centre_and_scale(column: FloatArray) -> tuple[float, float]:
    ordered = np.sort(column)
    centre = ordered[len(column) // 2]
    picks = ordered[np.linspace(0, len(column) - 1, min(len(column), _SCALE_POINTS)).astype(int)]
    deviations = np.sort(np.abs(picks / 2 - centre / 2))
    deviations = deviations[np.searchsorted(deviations, 0, side="right") :]
    if len(deviations) == 0:
        return centre, 0.0
    # The ninth decile suits skewed and clustered columns; the median takes over if it is wild.
    median, ninth_decile = (float(deviations[len(deviations) * tenths // 10]) for tenths in (5, 9))
    return centre, min(ninth_decile, 8 * median) * (2 / 1.645)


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
