"""The hypothesis that a window is another stretch of a recording, with the same memory.

The transform takes each column's innovations to the cube, which buys power. The rate is kept by
calibrating on the recording's own windows, each under a transform that was fitted without it.
"""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.detection._autoregression import GROSS, MOST_LAGS, fit_predictions
from entrospan.detection._calibration import Plan, uniform_calibration
from entrospan.detection._stages import applied, empirical_marginals, symmetric_whitening
from entrospan.detection._tails import NEVER, exponential_tail, student_tail
from entrospan.detection._trend import Trend

_FOLDS = 10
_OVERLAP = 4  # windows that share each row
_MOST_WINDOWS = 8000
_MOST_FITTED_ROWS = 50_000  # for a whitening and a table of 512 knots


def fit_recording(
    recording: FloatArray, trends: list[Trend] | None, steps: FloatArray | None, plan: Plan
) -> tuple[_core.Transform, _core.Calibration, list[_core.Chart]]:
    """With no `trends`, the rows are known to be independent, and nothing is predicted."""
    lags = 0 if trends is None else min(MOST_LAGS, plan.window // 2)
    trends = trends or [Trend(False)] * plan.dim
    wanders = np.array([trend.wanders for trend in trends])
    edges = _fold_edges(recording)
    folds = list(itertools.starmap(slice, itertools.pairwise(edges)))
    *fold_predictions, prediction = fit_predictions(recording, wanders, steps, lags, folds)

    stride = max(plan.window // _OVERLAP, len(recording) // _MOST_WINDOWS, 1)
    starts = _usable_starts(recording, plan.window, stride, lags)
    calibration = uniform_calibration(plan, _core.Purpose.TAILS_ONLY)
    measured = []
    by_fold = np.split(starts, starts.searchsorted(edges[1:-1] - plan.window // 2))
    for fold, own_prediction, own_starts in zip(folds, fold_predictions, by_fold, strict=True):
        unseen = _transform(recording, own_prediction, fold, steps, plan.seed)
        measured.append(calibration.measure(unseen, recording, own_starts.tolist(), plan.workers))

    overlap = -(-plan.window // stride)
    combined = np.concatenate([each for each, _ in measured])
    charts = []
    for name in ("level", "innovation_mean", "innovation_log_power"):
        values = np.concatenate([each[name] for _, each in measured]).T
        if name == "level":
            tails = [
                _level_tail(levels, trend, starts, plan.window, overlap)
                for levels, trend in zip(values, trends, strict=True)
            ]
        else:
            tails = [student_tail(column, overlap) for column in values]
        charts.append(_core.Chart(name, tails))
    return (
        _transform(recording, prediction, slice(0), steps, plan.seed),
        calibration.with_tail(exponential_tail(combined, overlap)),
        charts if plan.statistic == "omnibus" else [],
    )


def _fold_edges(recording: FloatArray) -> IndexArray:
    """Give each fold as many readings."""
    readings = np.cumsum((~np.isnan(recording)).sum(axis=1))
    inner = readings.searchsorted(readings[-1] * np.arange(1, _FOLDS) / _FOLDS)
    return np.asarray(np.r_[0, inner, len(recording)])


def _usable_starts(recording: FloatArray, window: int, stride: int, lags: int) -> IndexArray:
    """Leave out windows in or just after an outage: their values would be mostly made up."""
    is_empty: NDArray[np.bool_] = np.isnan(recording).all(axis=1)
    empty_rows = np.r_[0, np.cumsum(np.r_[np.ones(lags, bool), is_empty])]
    starts = np.arange(0, len(recording) - window + 1, stride)
    lost = empty_rows[starts + lags + window] - empty_rows[starts]
    return starts[
        lost <= np.quantile(lost[lost < lost.max()] if lost.min() < lost.max() else lost, 0.8)
    ]


def _transform(
    recording: FloatArray,
    prediction: _core.Prediction,
    left_out: slice,
    steps: FloatArray | None,
    seed: int,
) -> _core.Transform:
    innovations = np.delete(applied(prediction, recording, seed), left_out, axis=0)
    innovations = innovations[~np.isnan(innovations).all(axis=1)]
    innovations = innovations[:: len(innovations) // _MOST_FITTED_ROWS + 1]
    whitening = symmetric_whitening(innovations.clip(-GROSS, GROSS))
    ranks = empirical_marginals(applied(whitening, innovations, seed), steps)
    return _core.Transform([prediction, whitening, ranks], seed)


def _level_tail(
    levels: FloatArray, trend: Trend, starts: IndexArray, window: int, overlap: int
) -> _core.Table:
    if trend.wanders:
        return NEVER
    if trend.cycle is None:
        return student_tail(levels, overlap)
    sums = np.r_[0, np.cumsum(trend.cycle / window)]
    return student_tail(levels, overlap, sums[starts + window] - sums[starts])
