"""Whether a sample's tails leave room for an infinite value."""

from __future__ import annotations

import functools
import math

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray

_LARGE_LOG_RATIO = 10.0


def entropy_is_bounded(log_ratios: FloatArray, d: int, t: float) -> bool:
    """Say whether the log_ratios' upper tail surely falls faster than exp(-t * log ratio)."""
    top, margin = _largest(log_ratios)
    stretch = float(top.sum() / len(top) - top[0]) / _gaussian_excess(len(log_ratios), len(top), d)
    return t * stretch * margin < 1


def kullback_leibler_is_bounded(log_ratios: FloatArray) -> bool:
    """Say whether the log ratios' upper tail surely falls fast enough to have a mean (Hill)."""
    top, margin = _largest(np.maximum(np.median(log_ratios) - log_ratios, _LARGE_LOG_RATIO))
    return float(np.log(top / top[0]).mean()) * margin < 1


def _largest(values: FloatArray) -> tuple[FloatArray, float]:
    """Return the upper tail, its least value first, and a factor of two standard errors."""
    count = min(round(2 * math.sqrt(len(values))), len(values) // 2)
    return np.partition(values, -count)[-count:], 1 + 2 / math.sqrt(count)


@functools.lru_cache(maxsize=256)
def _gaussian_excess(n: int, count: int, d: int) -> float:
    top = special.chdtri(d, (np.arange(count) + 0.5) / n) / 2
    return float(top.mean() - top[-1])
