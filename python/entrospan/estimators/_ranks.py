"""Columns as ranks, which suit any rounding, atom, label or tail, and functions to regress on."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray

_KNOTS = 24
_JITTER = 1e-7
_MOST_LEVELS = 64  # a column with no more values gets an indicator for each
_FARTHEST = 3.0  # in normal scores: products of larger ones would rest on single rows


@dataclass(frozen=True)
class Ranked:
    """Two increasing maps of each column, of shape (d, n). Tied values stay tied in both.

    `scores` are normal scores, averaged over ties. `positions` are for measuring distances: they
    follow the scores from afar, and keep the values' own gaps close by.
    """

    scores: FloatArray
    positions: FloatArray

    @classmethod
    def of(cls, columns: FloatArray) -> Ranked:
        normal, knot_ranks = _normal_scores(columns.shape[1])
        scores, positions = np.empty((2, *columns.shape))
        for j, column in enumerate(columns):
            values, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
            ends = counts.cumsum()
            means = np.add.reduceat(normal, ends - counts) / counts
            knots = np.unique(ends.searchsorted(knot_ranks, side="right"))
            halves = values / 2  # whose differences cannot overflow
            smooth = np.interp(halves, halves[knots], means[knots])
            scores[j], positions[j] = means[codes], (means + smooth.clip(-9, 9))[codes] / 2
        return cls(scores, positions)

    def jittered(self, rng: np.random.Generator) -> FloatArray:
        """Return the positions as points of shape (n, d), with ties broken at random."""
        return np.ascontiguousarray(self.positions.T + _JITTER * rng.random(self.positions.T.shape))


def additive_features(scores: FloatArray, waves: int) -> FloatArray:
    """Return functions of one column each: its square and cosines of its rank, or its levels."""
    features = []
    for column in scores:
        if len(levels := np.unique(column)) <= min(_MOST_LEVELS, len(column) // 10, 8 * waves):
            features.append(column == levels[:, np.newaxis])
        else:
            angles = np.outer(np.pi * np.arange(1, waves + 1), special.ndtr(column))
            features += [np.minimum(column * column, _FARTHEST**2), np.cos(angles)]
    return np.vstack(features, dtype=np.float64)


def product_features(scores: FloatArray) -> FloatArray:
    """Return the product of each two columns."""
    clipped = scores.clip(-_FARTHEST, _FARTHEST)
    first, second = np.triu_indices(len(scores), 1)
    return np.asarray(clipped[first] * clipped[second])


def whitened(features: FloatArray, ridge: float = 1e-9) -> FloatArray:
    """Return uncorrelated combinations with mean 0 and variance 1, without the redundant ones."""
    gaps = features - features.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(gaps @ gaps.T / gaps.shape[1])
    used = variances > ridge
    return np.asarray((axes[:, used] / np.sqrt(variances[used])).T @ gaps)


@functools.lru_cache(maxsize=4)
def _normal_scores(n: int) -> tuple[FloatArray, FloatArray]:
    """Return the scores of n ranks, with variance 1, and a few ranks evenly spaced in them."""
    scores = special.ndtri((np.arange(n) + 0.5) / n)
    ranks = np.rint(special.ndtr(np.linspace(scores[0], scores[-1], _KNOTS)) * n - 0.5)
    return scores / scores.std(), ranks
