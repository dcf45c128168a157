"""Tied values against a density: each stands for a cell.

Ties make edges of length zero, which read as infinite density. Dequantising undoes that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray

# With no reference to vouch for them, so few values are labels rather than a rounded quantity.
_MOST_LABELS = 3


class Cells(NamedTuple):
    """The interval that each value stands for, as its reach on each side, shaped like the points.

    An atom is a value that is far more common than rounding explains, such as a clip or a sentinel.
    """

    below: FloatArray
    above: FloatArray
    is_atom: NDArray[np.bool_]

    def of_rows(self, rows: NDArray[np.bool_] | IndexArray) -> Cells:
        return Cells(self.below[rows], self.above[rows], self.is_atom[rows])


def local_cells(points: FloatArray, steps: FloatArray | None = None) -> Cells:
    """Read the cells of a table's values from its own ties, unless `steps` states them.

    A column without ties has empty cells. Rows should be distinct, unless rounding made them equal.
    """
    cells = window_cells(points[np.newaxis], steps)
    below, above, is_atom = (each[0] for each in cells)
    if steps is None:
        for column in np.flatnonzero(above.any(axis=0)):
            values = points[:, column]
            if len(np.unique(values[:64])) <= _MOST_LABELS >= len(np.unique(values)):
                below[:, column], above[:, column], is_atom[:, column] = 0, 0, True
    return Cells(below, above, is_atom)


def window_cells(windows: FloatArray, steps: FloatArray | None = None) -> Cells:
    """Return the cells of each window in a batch of shape (b, n, d), each read on its own."""
    reaches, is_atom = _core.local_cells(np.ascontiguousarray(windows))
    if steps is not None:
        reaches[:] = steps[:, np.newaxis] / 2
    return Cells(reaches[..., 0], reaches[..., 1], is_atom)


def dequantise(points: FloatArray, cells: Cells, rng: np.random.Generator) -> FloatArray:
    """Move each value to a uniform place in its cell."""
    return points + (rng.random(points.shape) * (cells.below + cells.above) - cells.below)
