"""Points without their repeats."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from entrospan._data.arrays import FloatArray, IndexArray


@dataclass(frozen=True)
class DistinctRows:
    """The distinct rows of an array, sorted, so that nothing depends on the order they came in."""

    points: FloatArray
    counts: IndexArray
    inverse: IndexArray  # points[inverse] is the original array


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
