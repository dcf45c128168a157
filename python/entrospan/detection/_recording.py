"""The hypothesis that a window is another stretch of a recording, with the same memory.

Taking the innovations to the cube buys power. Calibrating on the recording's own windows keeps the
rate, however poor the prediction.
"""

from __future__ import annotations

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan.detection._autoregression import GROSS, MOST_LAGS, fit_predictions
from entrospan.detection._calibration import Plan
from entrospan.detection._stages import Fitted, applied, empirical_marginals, symmetric_whitening
from entrospan.detection._stretches import Stretches, folds_of
from entrospan.detection._tails import NEVER, freedom_of_mean, student_tail
from entrospan.detection._trend import Trend

_MOST_FITTED_ROWS = 50_000  # for a whitening and a table of 512 knots


def fit_recording(
    recording: FloatArray, trends: list[Trend], steps: FloatArray | None, plan: Plan
) -> Fitted:
    lags = min(MOST_LAGS, plan.window // 2)
    wanders = np.array([trend.wanders for trend in trends])
    folds = folds_of(recording)
    predictions = fit_predictions(recording, wanders, steps, lags, folds)
    *unseen, transform = (
        _transform(recording, prediction, left_out, steps, plan.seed)
        for prediction, left_out in zip(predictions, [*folds, slice(0)], strict=True)
    )
    stretches = Stretches(recording, unseen, lags, plan)
    innovations = applied(predictions[-1], recording, plan.seed)
    levels = zip(stretches.values("level"), recording.T, trends, strict=True)
    charts = [
        _core.Chart("level", [_level_tail(*each, stretches, plan.window) for each in levels]),
        stretches.chart("innovation_mean", [freedom_of_mean(each) for each in innovations.T]),
        stretches.chart("innovation_log_power"),
    ]
    return Fitted(transform, stretches.calibration, charts)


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
    levels: FloatArray, column: FloatArray, trend: Trend, stretches: Stretches, window: int
) -> _core.Table:
    if trend.wanders:
        return NEVER
    cycle = None
    if trend.cycle is not None:
        sums = np.r_[0, np.cumsum(trend.cycle / window)]
        cycle = sums[stretches.starts + window] - sums[stretches.starts]
    return student_tail(levels, stretches.overlap, freedom_of_mean(column), cycle)
