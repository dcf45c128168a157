"""A quadratic stand-in for the surprise, ln(reference / density), of a standard normal cloud.

Low orders weigh tails that a sample never reaches. A quadratic has a closed form out there.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import Warped, thinned
from entrospan.estimators._regression import regress

_MOST_FITTED = 2**15
_STEEPEST = 0.8  # of the curvature at which the exponential mean is infinite


@dataclass(frozen=True)
class Quadratic:
    """The sum over `axes` of slope * z + curvature * z^2 / 2."""

    axes: FloatArray
    slopes: FloatArray
    curvatures: FloatArray
    tilt: float

    @classmethod
    def of_scores(cls, white: Warped, tilt: float) -> Quadratic:
        """Return the surprise, up to a constant, of a cloud that has only been whitened."""
        return cls._from_form(*_linear_form(white), tilt)

    @classmethod
    def fit(cls, white: Warped, surprises: FloatArray, tilt: float) -> Quadratic:
        """Fit a white cloud's `surprises`, up to a constant."""
        if white.is_linear:
            return cls.of_scores(white, tilt)
        matrix, vector = _linear_form(white)
        cloud, values = thinned(white.cloud, _MOST_FITTED), thinned(surprises, _MOST_FITTED)
        rest = values - vector @ cloud - np.einsum("ij,ij->j", matrix @ cloud, cloud) / 2
        terms = np.concatenate([cloud, cloud * cloud / 2, np.ones((1, len(rest)))])
        # Half the tilt looks towards the tails, without resting on a few points there.
        weighted = terms * np.exp(np.maximum(tilt / 2 * (values - values.max()), -8))
        weights, d = regress(rest - rest[0], terms, weighted), len(vector)
        return cls._from_form(matrix + np.diag(weights[d:-1]), vector + weights[:d], tilt)

    @classmethod
    def _from_form(cls, matrix: FloatArray, vector: FloatArray, tilt: float) -> Quadratic:
        curvatures, axes = np.linalg.eigh(matrix)
        if tilt:
            curvatures = np.minimum(curvatures, max(1, _STEEPEST / tilt))
        return cls(axes, vector @ axes, curvatures, tilt)

    def at(self, cloud: FloatArray) -> FloatArray:
        turned = self.axes.T @ cloud
        return np.asarray(self.slopes @ turned + self.curvatures / 2 @ (turned * turned))

    def on_null(self, terms: FloatArray) -> FloatArray:
        """Return the values for rows of z and then z^2 / 2. Null points have no favoured axes."""
        return np.asarray(np.concatenate([self.slopes, self.curvatures]) @ terms)

    @functools.cached_property
    def _widths(self) -> FloatArray:
        """The variances of the standard normal, once it is weighted by exp(tilt * quadratic)."""
        return 1 / (1 - self.tilt * self.curvatures)

    def mean(self) -> float:
        """Return the exact exponential mean over a standard normal."""
        if self.tilt == 0:
            return float(self.curvatures.sum()) / 2
        spread = -np.log1p(-self.tilt * self.curvatures) / self.tilt
        return float((spread + self.tilt * self.slopes**2 * self._widths).sum()) / 2

    def variance(self, n: int) -> float:
        """Return the variance that fitting a Gaussian to `n` points gives that mean."""
        shifts = (self.slopes * self._widths) ** 2
        stretches = self.curvatures * self._widths + self.tilt * shifts
        return (1 - self.tilt) ** 2 * float(shifts.sum() + stretches @ stretches / 2) / n

    def optimism(self, n: int) -> float:
        """Return by how much that fit lowers the mean on average, to second order."""
        d = len(self.slopes)
        pulls = (1 - self.curvatures) * self._widths
        total = float(pulls.sum())
        regained = self.tilt * (total**2 + float(pulls @ pulls)) / (d * (d + 1))
        return _log_volume_lost(n, d) * (1 - regained) + (1 - self.tilt) * total / (2 * n)

    def reference_variance(self, m: int) -> float:
        """As `variance`, for a Gaussian reference that was itself fitted to `m` points."""
        pulls, shifts = self._seen_from_reference()
        return float(shifts.sum() + (pulls + shifts - 1) @ (pulls + shifts - 1) / 2) / m

    def reference_optimism(self, m: int) -> float:
        """As `optimism`, for the same."""
        d = len(self.slopes)
        pulls, shifts = self._seen_from_reference()
        inflation = (d + 1) / (m - 1)  # the share of a sample covariance's inverse that is bias
        lost = inflation * float((pulls + shifts).sum()) / 2 - _log_volume_lost(m, d) + d / (2 * m)
        return (1 - self.tilt) * lost

    def _seen_from_reference(self) -> tuple[FloatArray, FloatArray]:
        """Return the weighted normal's variances and squared means, in the reference's units."""
        ratios = np.maximum(1 - self.curvatures, 1e-12)
        return ratios * self._widths, ((1 - self.tilt) * self.slopes * self._widths) ** 2 / ratios


def _linear_form(white: Warped) -> tuple[FloatArray, FloatArray]:
    """Return the surprise's matrix and vector, taking the scores as linear in the cloud."""
    d, n = white.cloud.shape
    if white.scores is None:
        return np.eye(d), np.zeros(d)
    mixing = white.scores @ white.cloud.T / (n - 1)
    return np.eye(d) - mixing.T @ mixing, white.scores.sum(axis=1) / -n @ mixing


@functools.lru_cache(maxsize=256)
def _log_volume_lost(n: int, d: int) -> float:
    """Return minus half the mean log determinant of a standard normal sample's covariance."""
    halves = (n - 1 - np.arange(d)) / 2
    return float((math.log((n - 1) / 2) - special.digamma(halves)).sum()) / 2
