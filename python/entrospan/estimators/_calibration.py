"""What the tree reads on samples whose density is known."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._cache import remembered
from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.estimators._cloud import Warped

_POINTS_SIMULATED = 40_000
_RUN = 2  # on a line, the edges on each side of a point that are averaged


@dataclass(frozen=True)
class Edges:
    """A white cloud's tree. Up to a constant, an edge's `misfit` is the log of the standard normal
    mass that it spans: high where the cloud is sparser than a standard normal."""

    misfits: FloatArray
    first: IndexArray
    second: IndexArray

    @classmethod
    def of(cls, white: Warped, workers: int) -> Edges:
        d, n = white.cloud.shape
        if d == 1:
            order, ranks = white.cloud[0].argsort(), np.arange(n)
            low, high = np.maximum(ranks - _RUN, 0), np.minimum(ranks + _RUN, n - 1)
            first, second = order[low], order[high]
            lengths = (white.cloud[0, second] - white.cloud[0, first]) / (high - low)
        else:
            _, pairs, lengths = _core.emst(np.ascontiguousarray(white.cloud.T), workers)
            first, second = pairs.T.copy()
        energies = (white.energies[first] + white.energies[second]) / 2
        return cls(d * np.log(np.maximum(lengths, 1e-16)) - energies + math.log(n), first, second)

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


def misfit_variance(n: int, d: int) -> float:
    """Return the variance of a Gaussian tree's mean misfit: a fit to simulations, within 20%."""
    return (0.1 if d == 1 else 0.52 + 0.17 * d) / n


def gaussian_trees(n: int, d: int, workers: int) -> GaussianTrees:
    """Return trees within 3% of `n` points: the bias is smooth in n, and sizes can share them."""
    dropped = max(0, n.bit_length() - 5) if n > 8 * d else 0
    return remembered(_simulate, round(n / 2**dropped) << dropped, d, workers=workers)


def _simulate(n: int, d: int, workers: int) -> GaussianTrees:
    generator = null_generator(n, d)
    count = min(max(_POINTS_SIMULATED // n, 1), 20)
    misfits, terms = [], []
    for _ in range(count):
        white = Warped(generator.standard_normal((d, n)), np.zeros(n)).white
        edges = Edges.of(white, workers)
        misfits.append(edges.misfits)
        terms.append(edges.average(np.concatenate([white.cloud, white.cloud**2 / 2])))
    return GaussianTrees(np.array(misfits), np.array(terms), float(np.mean(misfits)))


def null_generator(n: int, d: int) -> np.random.Generator:
    """Return a fixed stream, so that calibrations can be shared between calls."""
    return np.random.default_rng(np.random.SeedSequence([n, d], spawn_key=[0x5EED]))
