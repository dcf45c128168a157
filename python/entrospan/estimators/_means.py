"""The one average behind every estimate.

With t = 1 - order, the Rényi entropy is the exponential mean of -ln f over the sample:
ln(mean(exp(t v))) / t. At t = 0 it is the plain mean, so order 1 is no special case.
"""

from __future__ import annotations

import math

import numpy as np

from entrospan._data.arrays import FloatArray

_NEGLIGIBLE = 1e-9  # below this, rounding error outweighs the exponent's effect


def one_minus(order: float) -> float:
    """Return t."""
    return 1 - order if 1 - order > _NEGLIGIBLE else 0.0


def exponential_mean(values: FloatArray, t: float, weights: FloatArray | None = None) -> float:
    """Return the exponential mean of `values`, under `weights` that sum to 1."""
    if t == 0:
        return float(values.sum() / len(values) if weights is None else weights @ values)
    peak = float(values.max())
    return peak + math.log(exponential_mean(np.exp(t * (values - peak)), 0, weights)) / t


def exponential_row_means(rows: FloatArray, t: float) -> FloatArray:
    """Return the exponential mean of each row."""
    if t == 0:
        return np.asarray(rows.sum(axis=1) / rows.shape[1])
    peaks = rows.max(axis=1, keepdims=True)
    means = exponential_row_means(np.exp(t * (rows - peaks)), 0)
    return np.asarray(peaks[:, 0] + np.log(means) / t)


def influences(values: FloatArray, t: float, weights: FloatArray | None = None) -> FloatArray:
    """Return how much each value moves the exponential mean, times their number."""
    centred = values - exponential_mean(values, t, weights)
    return np.expm1(t * centred) / t if t else centred


def influence_variance(values: FloatArray, t: float) -> float:
    """Return the variance of the exponential mean of independent `values`, times their number."""
    moves = influences(values, t)
    return float(moves @ moves) / len(moves)
