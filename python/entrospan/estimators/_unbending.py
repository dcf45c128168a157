"""The map for a column that follows another along a curve."""

from __future__ import annotations

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import (
    TINY,
    Warped,
    centred,
    log_deviations,
    thinned,
)
from entrospan.estimators._quantiles import extend
from entrospan.estimators._regression import gram_of, powers_of, regress

_TREND_DEGREE, _SPREAD_DEGREE = 7, 3


def unbend(state: Warped) -> Warped:
    """Take out the strongest curved trend of one column along another, in mean and in spread."""
    log_scales = log_deviations(state.cloud)
    mean, scales = state.cloud.mean(axis=1, keepdims=True), np.exp(log_scales)[:, np.newaxis]
    cloud = (state.cloud - mean) / scales
    along, column = _most_bent_pair(thinned(cloud, 1024))
    curves = _curves(cloud[np.newaxis, along])[0]

    def straightened(trend: FloatArray, spread: FloatArray, count: int) -> Warped:
        def straighten(points: FloatArray, basis: FloatArray) -> FloatArray:
            points[column] = (points[column] - trend @ basis) * np.exp(-_log_spreads(spread, basis))
            return points

        result = straighten(cloud.copy(), curves)

        def apply(others: FloatArray) -> FloatArray:
            # Beyond the sample neither the curve nor the tail about it is known.
            points = (others - mean) / scales
            inside = points[np.newaxis, along].clip(cloud[along].min(), cloud[along].max())
            points = straighten(points, _curves(inside)[0])
            ordered = np.sort(result[column])
            scale = ordered.std()
            points[column] = extend(points[column], ordered, ordered / scale) * scale
            return points

        logs = _log_spreads(spread, curves) + log_scales.sum()
        return state.then(apply, result, logs, count)

    trend = regress(cloud[column], curves, curves)
    level = straightened(trend, np.zeros(1), _TREND_DEGREE + 1)
    sizes, gentle = np.abs(level.cloud[column]), curves[: _SPREAD_DEGREE + 1]
    spread = regress(np.log(sizes + 0.05 * sizes.mean() + TINY), gentle, gentle)
    trend = regress(cloud[column], curves, curves * np.exp(-2 * _log_spreads(spread, curves)))
    even = straightened(trend, spread, _TREND_DEGREE + 1 + _SPREAD_DEGREE)
    return level if level.cost < even.cost else even


def _log_spreads(weights: FloatArray, curves: FloatArray) -> FloatArray:
    return np.asarray(weights @ curves[: len(weights)]).clip(-20, 20)


def _most_bent_pair(cloud: FloatArray) -> tuple[int, int]:
    """Return the column whose curves best explain another's value and size, and that other."""
    curves = _curves(cloud)
    inverses = np.linalg.inv(gram_of(curves, curves))

    def unexplained(values: FloatArray) -> FloatArray:
        products = curves @ values.T
        explained = ((inverses @ products) * products).sum(axis=1) / (values**2 + TINY).sum(axis=1)
        return np.asarray(np.maximum(1 - explained, 1e-9))

    squares = np.maximum((cloud * cloud).sum(axis=1), TINY)
    left_by_lines = 1 - (cloud @ cloud.T) ** 2 / squares / squares[:, np.newaxis]
    gains = left_by_lines / unexplained(cloud) / unexplained(centred(np.abs(cloud)))
    np.fill_diagonal(gains, -np.inf)
    return divmod(int(gains.argmax()), len(cloud))


def _curves(cloud: FloatArray) -> FloatArray:
    """Return smooth functions of each standardised column, of which only two are unbounded."""
    bounded = powers_of(cloud / np.sqrt(4 + cloud**2), _TREND_DEGREE)
    return np.concatenate([bounded, powers_of(cloud, 2)[:, 1:]], axis=1)
