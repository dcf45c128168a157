"""A cloud of points on its way to being Gaussian. Clouds have shape (d, n)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray, IndexArray

CHARGE = 1.5  # in nats, for each fitted parameter; Akaike's would be 1
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
TINY = 1e-300

Map = Callable[[FloatArray], FloatArray]


@dataclass(frozen=True)
class Warped:
    """Points after some invertible maps.

    `log_jacobians` holds the log of the reference's mass per unit of volume around each point. For
    an entropy the reference is the original volume. `parameters` counts what the maps fitted.
    `scores` are the points' normal scores under the reference, if it is a distribution.
    """

    cloud: FloatArray
    log_jacobians: FloatArray
    parameters: int = 0
    scores: FloatArray | None = None
    maps: tuple[Map, ...] = ()
    is_weighted: bool = False

    @classmethod
    def against_normal(cls, scores: FloatArray) -> Warped:
        """Start from normal scores, to measure their divergence from a standard normal."""
        return cls(scores, -energies_of(scores) - len(scores) * LOG_ROOT_TWO_PI, 0, scores)

    @property
    def size(self) -> int:
        return len(self.log_jacobians)

    @property
    def is_linear(self) -> bool:
        """Whether the surprise of a Gaussian fit is exactly a quadratic."""
        return not (self.parameters or self.is_weighted)

    def then(
        self, step: Map, cloud: FloatArray, log_jacobians: FloatArray | float, count: int
    ) -> Warped:
        """Record a map, its result, its inverse's log Jacobian and how many parameters it has."""
        total = self.log_jacobians + log_jacobians
        maps = (*self.maps, step)
        return Warped(cloud, total, self.parameters + count, self.scores, maps, self.is_weighted)

    def weighted(self, log_factors: FloatArray) -> Warped:
        """Multiply the reference's density at each point."""
        return replace(self, log_jacobians=self.log_jacobians + log_factors, is_weighted=True)

    def apply(self, others: FloatArray) -> FloatArray:
        """Send another cloud through the same maps."""
        for step in self.maps:
            others = step(others)
        return others

    def subset(self, chosen: NDArray[np.bool_]) -> Warped:
        cloud = self.cloud.compress(chosen, axis=1)
        scores = None if self.scores is None else self.scores.compress(chosen, axis=1)
        return replace(self, cloud=cloud, log_jacobians=self.log_jacobians[chosen], scores=scores)

    @cached_property
    def _covariance(self) -> FloatArray:
        gaps = centred(self.cloud)
        return np.asarray(gaps @ gaps.T / (self.size - 1))

    @cached_property
    def principal(self) -> tuple[FloatArray, FloatArray]:
        """The variances along the principal axes, ascending, and those axes as columns."""
        return np.linalg.eigh(self._covariance)

    @cached_property
    def white(self) -> Warped:
        """The same with mean 0 and the identity as covariance."""
        mean = self.cloud.sum(axis=1, keepdims=True) / self.size
        variances, axes = self.principal
        scales = np.sqrt(np.maximum(variances, 1e-15 * variances[-1] + TINY))
        matrix = (axes / scales) @ axes.T
        log_jacobian = float(np.log(scales).sum())

        def apply(cloud: FloatArray) -> FloatArray:
            return np.asarray(matrix @ (cloud - mean))

        return self.then(apply, apply(self.cloud), log_jacobian, 0)

    @cached_property
    def energies(self) -> FloatArray:
        return energies_of(self.cloud)

    @cached_property
    def cost(self) -> float:
        """Minus a Gaussian fit's log likelihood, up to a constant, plus the parameters' charge."""
        log_volume = np.linalg.slogdet(self._covariance)[1] / 2
        return float(self.log_jacobians.sum() + self.size * log_volume) + CHARGE * self.parameters


def centred(cloud: FloatArray) -> FloatArray:
    return np.asarray(cloud - cloud.sum(axis=1, keepdims=True) / cloud.shape[1])


def energies_of(cloud: FloatArray) -> FloatArray:
    """Return half of each point's squared length."""
    return np.asarray(np.einsum("ij,ij->j", cloud, cloud) / 2)


def thinned(cloud: FloatArray, most: int) -> FloatArray:
    """Return at most `most` points, from all over the rows. A stride would alias periodic ones."""
    n = cloud.shape[-1]
    return cloud if n <= most else cloud.take(_picks(n, most), axis=-1)


@lru_cache(maxsize=16)
def _picks(n: int, count: int) -> IndexArray:
    starts = np.arange(count + 1) * n // count
    return starts[:-1] + np.random.default_rng(0).integers(np.diff(starts))


def log_deviations(cloud: FloatArray) -> FloatArray:
    gaps = centred(cloud)
    return np.asarray(np.log(np.einsum("ij,ij->i", gaps, gaps) / cloud.shape[1] + TINY) / 2)


def gaussian_parameters(d: int) -> int:
    return d * (d + 3) // 2


def bounded(cloud: FloatArray) -> FloatArray:
    """Return a C-ordered copy whose fourth powers cannot overflow."""
    return np.asarray(np.minimum(np.maximum(cloud, -1e50), 1e50, order="C"))
