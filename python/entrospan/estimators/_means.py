"""The one average behind every estimate.

With tilt = 1 - order, the Rényi entropy is the exponential mean of -ln f over the sample:
ln(mean(exp(tilt * v))) / tilt. At tilt 0 it is the plain mean, so order 1 is no special case.
"""

from __future__ import annotations

import math

import numpy as np

from entrospan._data.arrays import FloatArray

_NO_TILT = 1e-9  # below this, rounding error outweighs the tilt's effect


def tilt_of(order: float) -> float:
    """Return 1 - `order`."""
    return 1 - order if 1 - order > _NO_TILT else 0.0


def tilted_mean(values: FloatArray, tilt: float, weights: FloatArray | None = None) -> float:
    """Return the exponential mean of `values`, under `weights` that sum to 1."""
    if tilt == 0:
        return float(values.sum() / len(values) if weights is None else weights @ values)
    peak = float(values.max())
    return peak + math.log(tilted_mean(np.exp(tilt * (values - peak)), 0, weights)) / tilt


def tilted_row_means(rows: FloatArray, tilt: float) -> FloatArray:
    """Return the exponential mean of each row."""
    if tilt == 0:
        return np.asarray(rows.sum(axis=1) / rows.shape[1])
    peaks = rows.max(axis=1, keepdims=True)
    means = tilted_row_means(np.exp(tilt * (rows - peaks)), 0)
    return np.asarray(peaks[:, 0] + np.log(means) / tilt)


def influences(values: FloatArray, tilt: float, weights: FloatArray | None = None) -> FloatArray:
    """Return how much each value moves the exponential mean, times their number."""
    centred = values - tilted_mean(values, tilt, weights)
    return np.expm1(tilt * centred) / tilt if tilt else centred


def tilted_variance(values: FloatArray, tilt: float) -> float:
    """Return the variance of the exponential mean of independent `values`, times their number."""
    moves = influences(values, tilt)
    return float(moves @ moves) / len(moves)
