"""A quadratic stand-in for the log ratio ln(reference / density) of a standard normal cloud.

Low orders weigh tails that a sample never reaches. A quadratic has a closed form out there.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import Cloud, centred, thinned
from entrospan._maps.regression import regress

_MOST_FITTED = 2**15
_FENCE = 8.0  # below the lowest decile of the log ratios, in units of its distance from the median
_STEEPEST = 0.8  # of the curvature at which the exponential mean is infinite


@dataclass(frozen=True)
class Quadratic:
    """The sum over `axes` of slope * z + curvature * z^2 / 2."""

    axes: FloatArray
    slopes: FloatArray
    curvatures: FloatArray
    t: float

    @classmethod
    def of_scores(cls, white: Cloud, t: float) -> Quadratic:
        """Return the log ratio, up to a constant, of a cloud that has only been whitened."""
        return cls._from_form(*_linear_form(white.values, white.scores), t)

    @classmethod
    def fit(cls, white: Cloud, log_ratios: FloatArray, t: float) -> Quadratic:
        """Fit a white cloud's `log_ratios`, up to a constant."""
        if white.is_linear:
            return cls.of_scores(white, t)
        cloud, values = thinned(white.values, _MOST_FITTED), thinned(log_ratios, _MOST_FITTED)
        # Points far in the reference's tail add nothing below order 1, and must not steer the fit.
        low, middle = np.sort(values)[[len(values) // 10, len(values) // 2]]
        is_near = values >= low - _FENCE * (middle - low + 1)
        scores = None if white.scores is None else thinned(white.scores, _MOST_FITTED)[:, is_near]
        cloud, values = cloud[:, is_near], values[is_near]
        matrix, vector = _linear_form(cloud, scores)
        rest = values - vector @ cloud - np.einsum("ij,ij->j", matrix @ cloud, cloud) / 2
        terms = np.concatenate([cloud, cloud * cloud / 2, np.ones((1, len(rest)))])
        # Half of t looks towards the tails, without resting on a few points there.
        weighted = terms * np.exp(np.maximum(t / 2 * (values - values.max()), -8))
        weights, d = regress(rest - rest[0], terms, weighted), len(vector)
        return cls._from_form(matrix + np.diag(weights[d:-1]), vector + weights[:d], t)

    @classmethod
    def _from_form(cls, matrix: FloatArray, vector: FloatArray, t: float) -> Quadratic:
        curvatures, axes = np.linalg.eigh(matrix)
        if t:
            curvatures = np.minimum(curvatures, max(1, _STEEPEST / t))
        return cls(axes, vector @ axes, curvatures, t)

    def at(self, cloud: FloatArray) -> FloatArray:
        turned = self.axes.T @ cloud
        return np.asarray(self.slopes @ turned + self.curvatures / 2 @ (turned * turned))

    def on_null(self, terms: FloatArray) -> FloatArray:
        """Return the values for rows of z and then z^2 / 2. Null points have no favoured axes."""
        return np.asarray(np.concatenate([self.slopes, self.curvatures]) @ terms)

    @functools.cached_property
    def _widths(self) -> FloatArray:
        """The variances of the standard normal, once it is weighted by exp(t * quadratic)."""
        return 1 / (1 - self.t * self.curvatures)

    def mean(self) -> float:
        """Return the exact exponential mean over a standard normal."""
        if self.t == 0:
            return float(self.curvatures.sum()) / 2
        stretches = -np.log1p(-self.t * self.curvatures) / self.t
        return float((stretches + self.t * self.slopes**2 * self._widths).sum()) / 2

    def variance(self, n: int) -> float:
        """Return the variance that fitting a Gaussian to `n` points gives that mean."""
        shifts = (self.slopes * self._widths) ** 2
        stretches = self.curvatures * self._widths + self.t * shifts
        return (1 - self.t) ** 2 * float(shifts.sum() + stretches @ stretches / 2) / n

    def optimism(self, n: int) -> float:
        """Return by how much that fit lowers the mean on average, to second order."""
        d = len(self.slopes)
        pulls = (1 - self.curvatures) * self._widths
        total = float(pulls.sum())
        regained = self.t * (total**2 + float(pulls @ pulls)) / (d * (d + 1))
        return log_volume_lost(n, d) * (1 - regained) + (1 - self.t) * total / (2 * n)

    def reference_variance(self, m: int) -> float:
        """As `variance`, for a Gaussian reference that was itself fitted to `m` points."""
        pulls, shifts = self._seen_from_reference()
        return float(shifts.sum() + (pulls + shifts - 1) @ (pulls + shifts - 1) / 2) / m

    def reference_optimism(self, m: int) -> float:
        """As `optimism`, for the same."""
        d = len(self.slopes)
        pulls, shifts = self._seen_from_reference()
        inflation = (d + 1) / (m - 1)  # the share of a sample covariance's inverse that is bias
        lost = inflation * float((pulls + shifts).sum()) / 2 - log_volume_lost(m, d) + d / (2 * m)
        return (1 - self.t) * lost

    def _seen_from_reference(self) -> tuple[FloatArray, FloatArray]:
        """Return the weighted normal's variances and squared means, in the reference's units."""
        ratios = np.maximum(1 - self.curvatures, 1e-12)
        return ratios * self._widths, ((1 - self.t) * self.slopes * self._widths) ** 2 / ratios


def _linear_form(values: FloatArray, scores: FloatArray | None) -> tuple[FloatArray, FloatArray]:
    """Return the log ratio's matrix and vector, taking the scores as linear in the values."""
    d, n = values.shape
    if scores is None:
        return np.eye(d), np.zeros(d)
    mixing = centred(scores) @ values.T / (n - 1)
    return np.eye(d) - mixing.T @ mixing, scores.sum(axis=1) / -n @ mixing


@functools.lru_cache(maxsize=256)
def log_volume_lost(n: int, d: int) -> float:
    """Return minus half the mean log determinant of a standard normal sample's covariance."""
    halves = (n - 1 - np.arange(d)) / 2
    return float((math.log((n - 1) / 2) - special.digamma(halves)).sum()) / 2
