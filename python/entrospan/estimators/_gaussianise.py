"""Chooses the maps that bring a cloud closest to a standard normal."""

from __future__ import annotations

import math

import numpy as np

from entrospan._validation import FloatArray
from entrospan.estimators._cloud import CHARGE, TINY, Warped, thinned
from entrospan.estimators._warps import unbend, unmix, warp_columns, warp_radii

_LEAST_POINTS = 32
_POINTS_PER_COLUMN = 12  # with fewer, the maps that mix columns would fit noise
_MOST_MIXED_COLUMNS = 32
_MOST_MAPS = 6
_MOST_INSPECTED = 2**16
_NEGLIGIBLE = 2e-4  # nats a point


def gaussianise(state: Warped) -> tuple[Warped, bool]:
    """Take greedy steps of penalised likelihood; also say if the columns' own maps sufficed."""
    d, n = state.cloud.shape
    if n < _LEAST_POINTS:
        return state, True
    others = [warp_radii] if d > 1 and n >= _POINTS_PER_COLUMN * d else []
    others += [unbend, unmix] if others and d <= _MOST_MIXED_COLUMNS else []
    is_simple = True
    for _ in range(_MOST_MAPS):
        best = warp_columns(state)
        is_done = d == 1 or _looks_gaussian(best.white.cloud)
        if not is_done:
            is_simple = False
            best = min([best, *(warp(state) for warp in others)], key=lambda each: each.cost)
            is_done = _looks_gaussian(best.white.cloud)
        if best.cost > state.cost - max(CHARGE, _NEGLIGIBLE * n):
            break
        state = best
        if is_done:
            break
    return state, is_simple


def _looks_gaussian(white: FloatArray) -> bool:
    """Say whether the third and fourth moments, of pairs and of the radius, are within chance."""
    white = thinned(white, _MOST_INSPECTED)
    d, n = white.shape
    second = white * white - 1
    # Hermite polynomials, whose products average 0 on a Gaussian.
    left = np.concatenate([second, white * (second - 2), second])
    right = np.concatenate([white, second])
    moments = left @ right.T
    variances = (left * left) @ (right * right).T
    moments[2 * d :, :d] = moments[: 2 * d, d:] = 0
    np.fill_diagonal(moments[2 * d :, d:], 0)
    squares = moments**2 / (variances + TINY)
    radial = second.sum(axis=0)
    return bool(
        squares.max() < 8 + 5 * math.log(d)
        and squares.sum() < 4 * d * (d + 3)
        and (radial @ radial / n - 2 * d) ** 2 * n < 72 * d * (d + 2)
    )
