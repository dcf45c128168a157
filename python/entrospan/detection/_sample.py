"""Fits a model to a reference sample, which may be a table of independent rows or a recording."""

from __future__ import annotations

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.scaling import ColumnScaling
from entrospan._data.serial import TimeSeries, row_order
from entrospan._data.tables import Table
from entrospan.detection._calibration import Plan
from entrospan.detection._independent import fit_table
from entrospan.detection._recording import fit_recording
from entrospan.detection._stages import Fitted
from entrospan.detection._tails import extreme_tail, gaps_tail
from entrospan.detection._trend import Trend, trend_of

LEAST_WINDOWS = 20

_TYPO = 30  # robust standard deviations
_FEW, _FEW_PER_WINDOW = 3, 0.01  # rows; if they recur, they add this much to the rate


def fit_sample(
    sample: Table, steps: FloatArray | None, time_series: TimeSeries, plan: Plan
) -> tuple[list[_core.Hypothesis], list[int]]:
    """Return the hypotheses that a window must reject, and the columns that wander."""
    _require_enough(sample, plan.window)
    points = _without_typos(sample.points, plan.window)
    order = row_order(points, time_series)
    is_recording = order.memory > 1 if time_series == "auto" else bool(time_series)
    trends = [trend_of(column) for column in points.T] if is_recording or order.is_ambiguous else []
    hypotheses = []
    if trends:
        hypotheses.append(
            _guarded(fit_recording(points, trends, steps, plan), points, trends, plan)
        )
    if not is_recording or order.is_ambiguous:
        table = _guarded(fit_table(points, steps, plan), points, [Trend(False)] * plan.dim, plan)
        hypotheses.insert(int(is_recording), table)
    return hypotheses, [j for j, trend in enumerate(trends) if trend.wanders and is_recording]


def _without_typos(points: FloatArray, window: int) -> FloatArray:
    """Take a few gross values for gaps, or they would widen every limit. More are part of life."""
    scalings = (ColumnScaling.robust(each[~np.isnan(each), np.newaxis]) for each in points.T)
    is_gross = np.transpose(
        [
            np.abs(scaling.apply(each)) > _TYPO
            for scaling, each in zip(scalings, points.T, strict=True)
        ]
    )
    are_few = is_gross.any(axis=1).sum() <= max(_FEW, _FEW_PER_WINDOW * len(points) / window)
    return np.ascontiguousarray(np.where(is_gross, np.nan, points)) if are_few else points


def _guarded(
    fitted: Fitted, points: FloatArray, trends: list[Trend], plan: Plan
) -> _core.Hypothesis:
    """Add charts for far values and for gaps, since ranks are bounded and gaps are filled in."""
    charts = [*fitted.charts] if plan.statistic == "omnibus" else []
    charts.append(
        _core.Chart("gaps", [gaps_tail(each, plan.window) for each in np.isnan(points).T])
    )
    for name, side in ("lowest", -1), ("highest", 1):
        pairs = zip(points.T, trends, strict=True)
        tails = [extreme_tail(column, plan.window, side, trend.wanders) for column, trend in pairs]
        charts.append(_core.Chart(name, tails))
    return _core.Hypothesis(fitted.transform, fitted.calibration, charts)


def _require_enough(sample: Table, window: int) -> None:
    is_present = ~np.isnan(sample.points)
    least = LEAST_WINDOWS * window
    for rows, needed, kind in (
        (len(is_present), least, "points"),
        (is_present.any(axis=1).sum(), least // 2, "points that are not missing"),
    ):
        if rows < needed:
            raise ValueError(
                f"the reference sample has {rows} {kind}, but windows of {window} need at least "
                f"{needed}: give more points or use a shorter window"
            )
    for j in np.flatnonzero(is_present.sum(axis=0) < window):
        raise ValueError(
            f"column {sample.columns[j] if sample.columns else int(j)!r} of the reference has "
            f"{is_present[:, j].sum()} readings, but needs at least one window of {window}"
        )
