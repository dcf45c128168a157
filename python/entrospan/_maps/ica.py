"""Independent component analysis, for columns that are linear mixtures of independent sources."""

from __future__ import annotations

import math

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import Affine, Cloud, thinned
from entrospan._maps.marginal import map_columns
from entrospan._maps.regression import gram_of, powers_of

_LEAST_STEPS = 12
_SCORE_DEGREE = 5


class Unmixing(Affine):
    """Takes white columns to their independent sources."""


def separate_sources(cloud: Cloud) -> Cloud:
    """Turn the axes until the columns are as independent as can be, and then map each."""
    d = len(cloud.values)
    sample = thinned(cloud.white.values, 512 * d)
    matrix = np.eye(d)
    for _ in range(max(_LEAST_STEPS, d)):
        step = _newton_step(matrix @ sample)
        matrix -= step @ matrix
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        if np.abs(step).max() < 0.2 / math.sqrt(sample.shape[1]):
            break
    turn = Unmixing(np.zeros(d), matrix, float(np.linalg.slogdet(matrix)[1]))
    return map_columns(cloud.white.through(turn, d * (d - 1) // 2))


def _newton_step(sources: FloatArray) -> FloatArray:
    """Return a Newton step for the likelihood, with each source's score function fitted to it."""
    n = sources.shape[1]
    damping = 1 / np.sqrt(1 + sources**2 / 9)
    powers = powers_of(sources * damping, _SCORE_DEGREE)
    slopes = np.zeros((len(sources), _SCORE_DEGREE + 1, 1))
    slopes[:, 1:] = powers[:, :-1] @ (damping * damping * damping)[..., np.newaxis]
    slopes *= np.arange(_SCORE_DEGREE + 1)[:, np.newaxis]
    weights = np.linalg.solve(gram_of(powers, powers), slopes)
    gradient = (weights.swapaxes(1, 2) @ powers)[:, 0] @ sources.T / n
    # Gaussian sources have information 1, and no direction to find.
    information = np.maximum((weights * slopes).sum(axis=1) / n, 1.02)
    step = (information.T * gradient - gradient.T) / (information * information.T - 1)
    np.fill_diagonal(step, 0)
    return np.asarray(step / max(1, 2 * np.abs(step).max()))
