"""What a cloud's tree finds amiss in a Gaussian fit, measured against trees of Gaussian samples."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._cache import remembered
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._maps.cloud import Cloud, normal_log_density
from entrospan.estimators._means import exponential_mean

_POINTS_SIMULATED = 40_000
_NOISE_POINTS = 4096  # much larger trees are too few to show their own variance
_RUN = 2  # on a line, the edges on each side of a point that are averaged


@dataclass(frozen=True)
class Edges:
    """A white cloud's tree. Up to a constant, an edge's `misfit` is the log of the standard normal
    mass that it spans: high where the cloud is sparser than a standard normal."""

    misfits: FloatArray
    first: IndexArray
    second: IndexArray

    @classmethod
    def of(cls, white: FloatArray, workers: int) -> Edges:
        d, n = white.shape
        if d == 1:
            order, ranks = white[0].argsort(), np.arange(n)
            low, high = np.maximum(ranks - _RUN, 0), np.minimum(ranks + _RUN, n - 1)
            first, second = order[low], order[high]
            lengths = (white[0, second] - white[0, first]) / (high - low)
        else:
            _, pairs, lengths = _core.emst(np.ascontiguousarray(white.T), workers)
            first, second = pairs.T.copy()
        densities = normal_log_density(white)
        log_masses = (
            d * np.log(np.maximum(lengths, 1e-16)) + (densities[first] + densities[second]) / 2
        )
        return cls(log_masses + math.log(n), first, second)

    def average(self, values: FloatArray) -> FloatArray:
        """Return the mean of each edge's two ends."""
        return (values.take(self.first, axis=-1) + values.take(self.second, axis=-1)) / 2


@dataclass(frozen=True)
class GaussianTrees:
    """Trees of whitened normal samples. `terms[sample]` has rows of z and z^2 / 2 for its edges."""

    misfits: FloatArray
    terms: FloatArray
    mean_misfit: float

    @property
    def nbytes(self) -> int:
        return self.misfits.nbytes + self.terms.nbytes


class TreeCorrection:
    """`misfit` is the correction to a Gaussian fit's Shannon entropy, and `chance` its standard
    deviation when the fit is right."""

    def __init__(self, white: FloatArray, workers: int) -> None:
        self._d, self._n = white.shape
        self._workers = workers
        self._null = _gaussian_trees(self._n, self._d, workers)
        self.edges = Edges.of(white, workers)
        self.misfit = exponential_mean(self.edges.misfits, 0) - self._null.mean_misfit
        # n times the variance of one tree's mean: a line through simulations, right within 20%.
        variance = 0.1 if self._d == 1 else 0.52 + 0.17 * self._d
        self.chance = math.sqrt(variance / self._n * (1 + 1 / len(self._null.misfits)))

    def on_null(self, statistic: Callable[[GaussianTrees], FloatArray]) -> tuple[float, float]:
        """Return a statistic's mean on Gaussian trees, and the variance of a departure from it."""
        values = few = statistic(self._null)
        if self._n > 2 * _NOISE_POINTS:
            few = statistic(_gaussian_trees(_NOISE_POINTS, self._d, self._workers))
        gaps = few - exponential_mean(few, 0)
        variance = float(gaps @ gaps) / (len(few) - 1) * (1 + 1 / len(values))
        variance *= 1 if few is values else _NOISE_POINTS / self._n
        # A few trees may by chance look too alike.
        return exponential_mean(values, 0), max(variance, self.chance**2)


def null_generator(n: int, d: int) -> np.random.Generator:
    """Return a fixed stream, so that simulations can be shared between calls."""
    return np.random.default_rng(np.random.SeedSequence([n, d], spawn_key=[0x5EED]))


def _gaussian_trees(n: int, d: int, workers: int) -> GaussianTrees:
    """Return trees within 3% of `n` points: the bias is smooth in n, and sizes can share them."""
    dropped = max(0, n.bit_length() - 5) if n > 8 * d else 0
    return remembered(_simulate, round(n / 2**dropped) << dropped, d, workers=workers)


def _simulate(n: int, d: int, workers: int) -> GaussianTrees:
    generator = null_generator(n, d)
    misfits, terms = [], []
    for _ in range(min(max(_POINTS_SIMULATED // n, 1), 20)):
        white = Cloud.of(generator.standard_normal((d, n))).white.values
        edges = Edges.of(white, workers)
        misfits.append(edges.misfits)
        terms.append(edges.average(np.concatenate([white, white**2 / 2])))
    return GaussianTrees(np.array(misfits), np.array(terms), float(np.mean(misfits)))
