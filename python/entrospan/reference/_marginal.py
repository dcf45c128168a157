"""One face for SciPy's two styles of univariate distribution."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from entrospan._data.arrays import FloatArray, next_float
from entrospan.reference._scores import (
    EDGE_SCORE,
    LARGEST_SCORE,
    SMALLEST_PROBABILITY,
    require_probabilities,
)

_TAIL = 1e-5  # nearer than this to 1, a CDF has lost digits that the survival function keeps
_GAP_PROBES = 1024
_REACHES = 2.0 ** np.arange(-12, 13)[:, np.newaxis]  # in spans of the bulk, to check a CDF at


class Marginal:
    """A continuous SciPy distribution: one column, or several if its parameters are vectors.

    Methods take and return arrays of shape (n, width).
    """

    def __init__(self, distribution: Any, name: str) -> None:
        _require_continuous(distribution, name)
        self.distribution = distribution
        with np.errstate(all="ignore"):
            try:
                self.low, self.high = np.array(np.broadcast_arrays(*distribution.support()), float)
            except TypeError:
                raise TypeError(
                    f"{name} lacks its parameters: freeze it first, as in scipy.stats.gamma(2)"
                ) from None
            self.median = np.atleast_1d(self._quantile(0.5))
            if self.median.ndim > 1:
                raise ValueError(
                    f"{name} has parameters of shape {self.median.shape}, not one for each column"
                )
            if not np.isfinite(self.median).all() or np.isnan(self.low).any():
                raise ValueError(f"{name} has invalid parameters: SciPy returns NaN for it")
            self.width = len(self.median)
            start, stop = (np.atleast_1d(self._quantile(p)) for p in (_TAIL, 1 - _TAIL))
            self.span, self._stop = stop - start, stop
            _require_proper_cdf(distribution, start, stop, name)
            # Histograms and mixtures can have stretches of no density. Others skip that check.
            self.has_gaps = bool(self.in_gap(np.linspace(start, stop, _GAP_PROBES)).any())

    def cdf(self, values: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            return np.clip(np.asarray(self.distribution.cdf(values), dtype=np.float64), 0, 1)

    def scores(self, values: FloatArray) -> FloatArray:
        probabilities = self.cdf(values)
        scores = special.ndtri(probabilities)
        in_tail = ~((probabilities > SMALLEST_PROBABILITY) & (probabilities < 1 - _TAIL))
        in_tail |= values > self._stop
        if in_tail.any():
            rows = in_tail.any(axis=1)
            with np.errstate(all="ignore"):
                scores[in_tail] = self._tail_scores(values[rows])[in_tail[rows]]
        return scores

    def in_gap(self, values: FloatArray) -> NDArray[np.bool_]:
        """Say which values have probability on both sides of them, but no density on either."""
        with np.errstate(all="ignore"):
            below, above = (self.distribution.logpdf(next_float(values, side)) for side in (-1, 1))
        probabilities = self.cdf(values)
        between = (probabilities > SMALLEST_PROBABILITY) & (probabilities < 1)
        return np.asarray(between & np.isneginf(below) & np.isneginf(above))

    def _tail_scores(self, values: FloatArray) -> FloatArray:
        upper = values > self.median
        survival = getattr(self.distribution, "sf", None) or self.distribution.ccdf
        tails = np.where(upper, survival(values), self.cdf(values))
        depths = -special.ndtri(tails)
        # Far out a tail underflows, or a numerical integral misses the bulk and makes it all 1.
        failed = ~((tails > SMALLEST_PROBABILITY) & (tails < 1 - _TAIL))
        if failed.any():
            depths = np.where(failed, self._depths_from_density(values, upper), depths)
        depths[(values == self.low) | (values == self.high)] = EDGE_SCORE
        depths[(values < self.low) | (values > self.high)] = np.inf
        return np.where(upper, depths, -depths)

    def _depths_from_density(self, values: FloatArray, upper: NDArray[np.bool_]) -> FloatArray:
        """Far out, a tail's mass is its density over the rate at which the log density falls."""
        from_median = np.abs(values - self.median)
        room = np.minimum(from_median, np.where(upper, self.high - values, values - self.low))
        step = np.maximum(1e-6 * room, np.spacing(np.abs(values)))
        log_density = self.distribution.logpdf(values)
        fall = self.distribution.logpdf(np.where(upper, values - step, values + step)) - log_density
        depths = -special.ndtri_exp(log_density - np.log(fall) + np.log(step))
        # Where even the log density fails, distinct points must still get distinct scores.
        beyond_floats = -special.ndtri(SMALLEST_PROBABILITY) + from_median / self.span
        return np.asarray(
            np.where(np.isfinite(depths), depths, beyond_floats.clip(max=LARGEST_SCORE))
        )

    def _quantile(self, probability: float) -> Any:
        return (getattr(self.distribution, "ppf", None) or self.distribution.icdf)(probability)


def _require_proper_cdf(distribution: Any, start: FloatArray, stop: FloatArray, name: str) -> None:
    """Look on both sides of the bulk, which runs from `start` to `stop`."""
    beyond = _REACHES * (stop - start)
    probes = np.vstack([stop + beyond, start - beyond])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a numerical integral may complain so far out
        cdf = distribution.cdf(probes)
    hint = ". A circular distribution needs its form on a line, such as vonmises_line"
    require_probabilities(cdf, probes, f"the CDF of {name}", hint)


def _require_continuous(distribution: Any, name: str) -> None:
    kinds = {kind.__name__ for kind in type(distribution).__mro__}
    if "DiscreteDistribution" in kinds or (
        hasattr(distribution, "pmf") and not hasattr(distribution, "pdf")
    ):
        raise ValueError(
            f"{name} is discrete, so it has no density. For rounded data, give the continuous "
            "distribution from before the rounding"
        )
    if isinstance(distribution, type):
        raise TypeError(f"{name} is the class {distribution.__name__}: call it with its parameters")
    if not all(hasattr(distribution, method) for method in ("cdf", "logpdf", "support")):
        raise TypeError(
            f"{name} must be a univariate SciPy distribution, got {type(distribution).__name__}"
        )
