"""Calibrates on a sample's own contiguous windows, by cross-fitting.

Each window is measured under a transform that was fitted without it, as a new window will be.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.detection._calibration import Plan, uniform_calibration
from entrospan.detection._tails import exponential_tail, student_tail

_FOLDS = 10  # 5 found a tenth fewer faults on the `recorded` table of bench/streams.py
_OVERLAP = 4  # windows that share each row
_MOST_WINDOWS = 8000


def folds_of(rows: FloatArray) -> list[slice]:
    """Cut the rows into stretches that have about as many readings."""
    readings = np.cumsum((~np.isnan(rows)).sum(axis=1))
    inner = readings.searchsorted(readings[-1] * np.arange(1, _FOLDS) / _FOLDS).tolist()
    return list(itertools.starmap(slice, itertools.pairwise([0, *inner, len(rows)])))


class Stretches:
    """The statistics of the windows of `rows`, given a transform that left out each fold."""

    def __init__(
        self, rows: FloatArray, transforms: Sequence[_core.Transform], lags: int, plan: Plan
    ) -> None:
        stride = max(plan.window // _OVERLAP, len(rows) // _MOST_WINDOWS, 1)
        self.overlap = -(-plan.window // stride)
        self.starts = _usable_starts(rows, plan.window, stride, lags)
        edges = [fold.start - plan.window // 2 for fold in folds_of(rows)[1:]]
        by_fold = np.split(self.starts, self.starts.searchsorted(edges))
        uniform = uniform_calibration(plan, _core.Purpose.TAILS_ONLY)
        self._measured = [
            uniform.measure(transform, rows, starts.tolist(), plan.workers)
            for transform, starts in zip(transforms, by_fold, strict=True)
        ]
        combined = np.concatenate([each for each, _ in self._measured])
        self.calibration = uniform.with_tail(exponential_tail(combined, self.overlap))

    def values(self, chart: str) -> FloatArray:
        """Return a chart's statistic, with a row for each column."""
        return np.concatenate([charts[chart] for _, charts in self._measured]).T

    def chart(self, name: str, most_freedom: Sequence[float] | None = None) -> _core.Chart:
        values = self.values(name)
        limits = zip(values, most_freedom or [np.inf] * len(values), strict=True)
        return _core.Chart(name, [student_tail(each, self.overlap, most) for each, most in limits])


def _usable_starts(rows: FloatArray, window: int, stride: int, lags: int) -> IndexArray:
    """Leave out windows in or just after an outage: their values would be mostly made up."""
    is_empty = np.r_[np.ones(lags, bool), np.isnan(rows).all(axis=1)]
    empty_before = np.r_[0, np.cumsum(is_empty)]
    starts = np.arange(0, len(rows) - window + 1, stride)
    lost = empty_before[starts + lags + window] - empty_before[starts]
    partly_known = lost[lost < lost.max()] if lost.min() < lost.max() else lost
    return np.asarray(starts[lost <= np.quantile(partly_known, 0.8)])
