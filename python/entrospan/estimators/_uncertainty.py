"""An estimate with its uncertainty, and whether a sample's tails leave room for infinity."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._data.options import number_in

_LARGE_LOG_RATIO = 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """An entropy, a divergence, a mutual information or a dimension, with its uncertainty.

    Each attribute is a scalar, or an array if `order` was one.

    Attributes
    ----------
    value : float or ndarray
        The estimate, in nats unless it is a dimension.
    standard_error : float or ndarray
        Its likely error. Under ``method="auto"`` this allows for bias as well as for sampling.
    order : float or ndarray
        The order that was asked for.
    bounded : bool or ndarray
        False where the sample cannot rule out a far larger value, or an infinite one.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> estimate = es.renyi_entropy(np.random.default_rng(0).random((2000, 2)))
    >>> low, high = estimate.confidence_interval(0.99)
    >>> -0.1 < low < estimate.value < high < 0.1
    True
    """

    value: Any
    standard_error: Any
    order: Any
    bounded: Any = True

    def confidence_interval(self, confidence_level: float = 0.95) -> tuple[Any, Any]:
        """Return the interval's ends, (low, high). It has no upper end unless `bounded`."""
        level = number_in("confidence_level", confidence_level, 0, 1, "()")
        margin = -float(special.ndtri((1 - level) / 2)) * self.standard_error
        high = np.where(self.bounded, self.value + margin, math.inf)
        return self.value - margin, high if high.ndim else float(high)

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        value, error, order = (
            np.array2string(np.asarray(field), separator=", ", formatter={"all": spec.format})
            for field, spec in (
                (self.value, "{:.4f}"),
                (self.standard_error, "{:.2g}"),
                (self.order, "{:g}"),
            )
        )
        tails = "" if np.all(self.bounded) else f", bounded={np.asarray(self.bounded).tolist()}"
        return f"Estimate(value={value}, standard_error={error}, order={order}{tails})"


def shrinkage(correction: float, threshold: float) -> float:
    """Return the share of a correction to apply: 0 up to `threshold`, then ever nearer to 1.

    This is positive-part James-Stein shrinkage.
    """
    return 1 - (threshold / correction) ** 2 if abs(correction) > threshold else 0.0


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
