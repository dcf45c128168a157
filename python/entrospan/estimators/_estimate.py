"""The result of an estimator."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from entrospan._data.options import number_in


class Figure(NamedTuple):
    """An estimate at one order."""

    value: float
    error: float
    bounded: bool = True


def corrected(
    fitted: float, sampling: float, correction: float, noise: float
) -> tuple[float, float]:
    """Apply as much of a correction as stands out from its `noise`; return value and variance.

    A poor fit nearly always overstates an entropy, so a rise needs more evidence than a fall.
    """
    doubt = 2.5 if correction < 0 else 10
    share = 1 - doubt * noise / correction**2 if correction**2 > doubt * noise else 0.0
    return fitted + share * correction, sampling + share * noise


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """An entropy, a divergence or a mutual information, with its uncertainty.

    Each attribute is a scalar, or an array if `order` was one.

    Attributes
    ----------
    value : float or ndarray
        The estimate, in nats.
    standard_error : float or ndarray
        Its likely error. Under ``method="auto"`` this allows for bias as well as for sampling.
    order : float or ndarray
        The order that was asked for.
    bounded : bool or ndarray
        False where the sample's tails are so heavy that the true value may be infinite.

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
