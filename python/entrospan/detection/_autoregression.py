"""Predicts each column of a recording from its own past and the last row.

This is the paper's equation (5), with the past among the conditions.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.scaling import ColumnScaling
from entrospan._data.ties import window_cells

MOST_LAGS = 12
GROSS = 8  # robust standard deviations; a value beyond them is fitted as if it were there

_MOST_CROSSED = 128  # columns; with more, each is predicted from its own past alone
_LONGEST_FILL = 2  # rows that an earlier value may stand in for, among the inputs
_CONSTANT_UNIT = 1e-4  # of its value: a constant is dithered, by far more than float32 moves it
_LEAST_STEP = 1e-6  # in units: so a counter's innovations are dither, not rounding errors
_UNKNOWN = 1e6  # the deviation of a wandering column, where its past is missing


def fit_predictions(
    recording: FloatArray,
    wanders: NDArray[np.bool_],
    steps: FloatArray | None,
    lags: int,
    folds: list[slice],
) -> list[_core.Prediction]:
    """Return a prediction fitted without each fold, and then one fitted to all the rows.

    A column that wanders is predicted in its differences.
    """
    present = [column[~np.isnan(column)] for column in recording.T]
    scalings = [ColumnScaling.robust(column[:, np.newaxis]) for column in present]
    centres = np.concatenate([each.centres for each in scalings])
    units = np.concatenate([each.scales for each in scalings])
    is_constant = np.array([column.min() == column.max() for column in present])
    units = np.where(is_constant, np.maximum(_CONSTANT_UNIT * np.abs(centres), 1e-300), units)
    with np.errstate(over="ignore"):
        series = np.clip((recording - centres) / units, -GROSS, GROSS)
    series = np.where(wanders, series - _delayed(series, 1), series)
    filled = series
    for _ in range(_LONGEST_FILL):
        filled = np.where(np.isnan(filled), _delayed(filled, 1), filled)

    columns = []
    for j, unit in enumerate(units):
        step = _usual_step(present[j], unit) if steps is None else steps[j]
        step = unit if is_constant[j] else step
        columns.append(
            [
                _core.Predictor(
                    centre=centres[j],
                    unit=unit,
                    intercept=intercept,
                    terms=_in_levels(terms, j, wanders),
                    deviation=float(np.hypot(deviation, step / unit / 12**0.5)),
                    marginal_deviation=_UNKNOWN if wanders[j] else 1.0,
                    step=max(step / unit, _LEAST_STEP),
                )
                for intercept, terms, deviation in _regressions(series, filled, j, lags, folds)
            ]
        )
    return [_core.Prediction(list(predictors)) for predictors in zip(*columns, strict=True)]


def _delayed(values: FloatArray, lag: int) -> FloatArray:
    return np.concatenate([np.full_like(values[:lag], np.nan), values[: len(values) - lag]])


def _usual_step(values: FloatArray, unit: float) -> float:
    """Return the usual width of the column's cells. A flag's one step is its unit."""
    cells = window_cells(values[np.newaxis, :, np.newaxis])
    if cells.is_atom.any() and not cells.above.any():
        return unit
    return float(np.quantile(cells.below + cells.above, 0.5, method="lower"))


def _regressions(
    series: FloatArray, filled: FloatArray, column: int, lags: int, folds: list[slice]
) -> Iterator[tuple[float, dict[tuple[int, int], float], float]]:
    """Yield the intercept, the coefficients by (column, lag), and the error's deviation."""
    dim = series.shape[1]
    others = [k for k in range(dim) if k != column and lags and dim <= _MOST_CROSSED]
    inputs = [(column, lag) for lag in range(1, lags + 1)] + [(k, 1) for k in others]
    table = np.column_stack(
        [
            np.ones(len(series)),
            *(
                _delayed((filled if lag > 1 else series)[:, column], lag)
                for lag in range(1, lags + 1)
            ),
            np.nan_to_num(_delayed(filled[:, others], 1)),
            series[:, column],
        ]
    )
    table[np.isnan(table).any(axis=1)] = 0
    grams = [table[fold].T @ table[fold] for fold in folds]
    total = np.sum(grams, axis=0)
    chosen = _forward_selection(total, lags)
    for gram in [*(total - each for each in grams), total]:
        ridged = gram[np.ix_(chosen, chosen)] + 1e-9 * np.eye(len(chosen))
        weights = np.linalg.solve(ridged, gram[chosen, -1])
        variance = max(gram[-1, -1] - weights @ gram[chosen, -1], 0) / max(gram[0, 0], 1)
        terms = {inputs[k - 1]: weight for k, weight in zip(chosen[1:], weights[1:], strict=True)}
        yield weights[0], terms, variance**0.5


def _forward_selection(gram: FloatArray, lags: int) -> list[int]:
    """Add inputs to the intercept, which is first, while the extended BIC falls.

    The column's own lags come next, then the other columns, and the target is last.
    """
    n = gram[0, 0]
    others = len(gram) - 2 - lags
    penalties = (
        np.log(max(n, 2)) + np.r_[np.zeros(1 + lags), np.full(others, 2 * np.log(others + 1))]
    )
    least_shares = -np.expm1(-penalties / max(n, 2))
    chosen, left = [0], gram.copy()
    while n > 8 * len(chosen):
        pivot = left[chosen[-1]].copy()
        left -= np.outer(pivot, pivot / pivot[chosen[-1]])
        variances = np.diag(left)[:-1]
        is_new = variances > 1e-9 * np.diag(gram)[:-1]
        gains = np.where(is_new, left[-1, :-1] ** 2 / np.where(is_new, variances, 1), 0)
        gains -= least_shares * max(left[-1, -1], 1e-9 * gram[-1, -1])
        if gains.max() <= 0:
            break
        chosen.append(int(gains.argmax()))
    return chosen


def _in_levels(
    terms: dict[tuple[int, int], float], column: int, wanders: NDArray[np.bool_]
) -> list[_core.Term]:
    """Write each difference as its two values."""
    levels = {(column, 1): 1.0} if wanders[column] else {}
    for (source, lag), weight in terms.items():
        levels[source, lag] = levels.get((source, lag), 0) + weight
        if wanders[source]:
            levels[source, lag + 1] = levels.get((source, lag + 1), 0) - weight
    return [_core.Term(source, lag, weight) for (source, lag), weight in sorted(levels.items())]
