"""The map for columns that are linear mixtures of independent sources."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import (
    Warped,
    thinned,
)
from entrospan.estimators._regression import gram_of, powers_of
from entrospan.estimators._warps import warp_columns

_UNMIXING_STEPS = 12
_SCORE_DEGREE = 5


def unmix(state: Warped) -> Warped:
    """Turn the axes until the columns are as independent as can be, and then warp each."""
    white = state.white
    d = len(white.cloud)
    sample = thinned(white.cloud, 512 * d)
    unmixing = np.eye(d)
    for _ in range(_UNMIXING_STEPS):
        step = _unmixing_step(unmixing @ sample)
        unmixing -= step @ unmixing
        unmixing /= np.linalg.norm(unmixing, axis=1, keepdims=True)
        if np.abs(step).max() < 0.2 / math.sqrt(sample.shape[1]):
            break
    log_jacobian = -float(np.linalg.slogdet(unmixing)[1])
    turn = partial(np.matmul, unmixing)
    return warp_columns(white.then(turn, turn(white.cloud), log_jacobian, d * (d - 1) // 2))


def _unmixing_step(sources: FloatArray) -> FloatArray:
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
