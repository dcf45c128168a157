"""Points on their way to being Gaussian. Their values have shape (d, n)."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.scaling import ColumnScaling
from entrospan._maps.normality import has_normal_moments

PENALTY = 1.5  # nats a fitted parameter, where Akaike's is 1; chosen on accuracy.py's `panels`
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
TINY = 1e-300

_MOST_TESTED = 2**14
_LARGEST = 1e30  # its eighth power does not overflow


class Map(Protocol):
    def __call__(self, values: FloatArray) -> tuple[FloatArray, FloatArray | float]:
        """Return the images of the points, and the log Jacobian determinant at each."""


@dataclass(frozen=True)
class Affine:
    """x -> matrix (x - centre)."""

    centre: FloatArray
    matrix: FloatArray
    log_determinant: float

    def __call__(self, values: FloatArray) -> tuple[FloatArray, float]:
        return self.matrix @ (values - self.centre[:, np.newaxis]), self.log_determinant


@dataclass(frozen=True)
class Scaling:
    """Gives each column a robust unit scale."""

    columns: ColumnScaling

    def __call__(self, values: FloatArray) -> tuple[FloatArray, float]:
        return _bounded(self.columns.apply(values.T).T), -float(np.log(self.columns.scales).sum())


@dataclass(frozen=True)
class Cloud:
    """Points after some `maps`, which fitted so many `parameters` besides means and covariances.

    `log_reference` is the reference's log density at each point, in the present coordinates. For
    an entropy the reference is the original volume. For a divergence, `scores` holds the points'
    normal scores under it.
    """

    values: FloatArray
    log_reference: FloatArray
    parameters: int = 0
    scores: FloatArray | None = None
    maps: tuple[Map, ...] = ()
    is_weighted: bool = False

    @classmethod
    def of(cls, values: FloatArray) -> Cloud:
        return cls(values, np.zeros(values.shape[1]))

    @classmethod
    def standardised(cls, points: FloatArray) -> Cloud:
        """Start from points of shape (n, d) in any units, to measure their entropy."""
        return cls.of(points.T).through(Scaling(ColumnScaling.robust(points)))

    @classmethod
    def against_normal(cls, scores: FloatArray) -> Cloud:
        """Start from scores of shape (n, d), to measure their divergence from a standard normal."""
        values = _bounded(scores.T)
        return cls(values, normal_log_density(values), scores=values)

    @property
    def size(self) -> int:
        return len(self.log_reference)

    @property
    def is_linear(self) -> bool:
        """Whether the log ratio of the reference to a Gaussian fit is exactly a quadratic."""
        return not (self.parameters or self.is_weighted)

    def through(self, step: Map, parameters: int = 0) -> Cloud:
        values, log_jacobians = step(self.values)
        return Cloud(
            values,
            self.log_reference - log_jacobians,
            self.parameters + parameters,
            self.scores,
            (*self.maps, step),
            self.is_weighted,
        )

    def apply(self, points: FloatArray) -> FloatArray:
        """Send other points, of shape (m, d), through the same maps."""
        values = points.T
        for step in self.maps:
            values = _bounded(step(values)[0])
        return values.T

    def weighted(self, log_factors: FloatArray) -> Cloud:
        """Multiply the reference's density at each point."""
        return replace(self, log_reference=self.log_reference + log_factors, is_weighted=True)

    def subset(self, rows: IndexArray) -> Cloud:
        values = self.values.take(rows, axis=1)
        scores = None if self.scores is None else self.scores.take(rows, axis=1)
        return replace(self, values=values, log_reference=self.log_reference[rows], scores=scores)

    @cached_property
    def mean(self) -> FloatArray:
        return np.asarray(self.values.sum(axis=1) / self.size)

    @cached_property
    def principal(self) -> tuple[FloatArray, FloatArray]:
        """The standard deviations along the principal axes, ascending, and the axes as columns."""
        gaps = self.values - self.mean[:, np.newaxis]
        variances, axes = np.linalg.eigh(gaps @ gaps.T / (self.size - 1))
        return np.sqrt(np.maximum(variances, 1e-15 * variances[-1] + TINY)), axes

    @cached_property
    def log_volume(self) -> float:
        """Half the log determinant of the covariance."""
        return float(np.log(self.principal[0]).sum())

    @cached_property
    def white(self) -> Cloud:
        """The same with mean 0 and the identity as covariance."""
        deviations, axes = self.principal
        return self.through(Affine(self.mean, (axes / deviations) @ axes.T, -self.log_volume))

    @cached_property
    def looks_gaussian(self) -> bool:
        return has_normal_moments(thinned(self.white.values, _MOST_TESTED), self.principal[1])

    @cached_property
    def cost(self) -> float:
        """Minus a Gaussian fit's penalised log likelihood, up to a constant."""
        fit = float(self.log_reference.sum()) + self.size * self.log_volume
        return fit + PENALTY * self.parameters


def centred(values: FloatArray) -> FloatArray:
    return np.asarray(values - values.sum(axis=1, keepdims=True) / values.shape[1])


def normal_log_density(values: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij,ij->j", values, values) / -2 - len(values) * LOG_ROOT_TWO_PI)


def log_deviations(values: FloatArray) -> FloatArray:
    gaps = centred(values)
    return np.asarray(np.log(np.einsum("ij,ij->i", gaps, gaps) / values.shape[1] + TINY) / 2)


def gaussian_parameters(d: int) -> int:
    return d * (d + 3) // 2


def thinned(values: FloatArray, most: int) -> FloatArray:
    """Return at most `most` points, from all over the rows. A stride would alias periodic ones."""
    n = values.shape[-1]
    return values if n <= most else values.take(_picks(n, most), axis=-1)


@lru_cache(maxsize=16)
def _picks(n: int, count: int) -> IndexArray:
    starts = np.arange(count + 1) * n // count
    return starts[:-1] + np.random.default_rng(0).integers(np.diff(starts))


def _bounded(values: FloatArray) -> FloatArray:
    return np.asarray(np.minimum(np.maximum(values, -_LARGEST), _LARGEST, order="C"))
