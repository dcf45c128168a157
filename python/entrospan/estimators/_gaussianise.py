"""Chooses the maps that bring a cloud closest to a standard normal.

Entropy changes by a map's log Jacobian and by nothing else, so a poor map costs accuracy, never
consistency.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from entrospan.estimators._cloud import CHARGE, TINY, Warped, thinned
from entrospan.estimators._unbending import unbend
from entrospan.estimators._unmixing import unmix
from entrospan.estimators._warps import warp_columns, warp_radii

_LEAST_POINTS = 32
_POINTS_PER_COLUMN = 12  # with fewer, the maps that mix columns would fit noise
_MOST_MIXED_COLUMNS = 32
_MOST_MAPS = 6
_MOST_TRIED = 2**14
_NEGLIGIBLE = 2e-4  # nats a point


def by_columns(state: Warped) -> tuple[Warped, bool]:
    """Warp each column alone, if that pays, and say whether the cloud then looks Gaussian."""
    if state.size < _LEAST_POINTS:
        return state, True
    warped = warp_columns(state)
    is_done = len(state.cloud) == 1 or _looks_gaussian(warped)
    return warped if _pays(state, warped) else state, is_done


def gaussianise(state: Warped, first_try: tuple[Warped, bool] | None = None) -> Warped:
    """Take greedy steps of penalised likelihood. `first_try` is `by_columns(state)`, if known."""
    d, n = state.cloud.shape
    others = [warp_radii, unbend, unmix] if d <= _MOST_MIXED_COLUMNS else [warp_radii]
    for _ in range(_MOST_MAPS):
        best, is_done = first_try or by_columns(state)
        if is_done or n < _POINTS_PER_COLUMN * d:
            return best
        best = min(best, _best_of(others, state), key=lambda each: each.cost)
        if not _pays(state, best):
            break
        state, first_try = best, None
        if _looks_gaussian(state):
            break
    return state


def _best_of(warps: Sequence[Callable[[Warped], Warped]], state: Warped) -> Warped:
    """Try each warp, on a part of a large cloud, and return the whole after the best one."""
    part = thinned(state.cloud, _MOST_TRIED)
    trial = state if part.size == state.cloud.size else Warped(part, np.zeros(part.shape[1]))
    results = {warp: warp(trial) for warp in warps}
    best = min(results, key=lambda warp: results[warp].cost)
    return results[best] if trial is state else best(state)


def _pays(before: Warped, after: Warped) -> bool:
    return after.cost < before.cost - max(CHARGE, _NEGLIGIBLE * before.size)


def _looks_gaussian(state: Warped) -> bool:
    """Say whether some third and fourth moments are all within chance.

    They are those of each pair of columns, of each principal axis, and of the radius.
    """
    white = thinned(state.white.cloud, _MOST_TRIED)
    d, n = white.shape
    # Hermite polynomials, whose products average 0 on a Gaussian.
    second = white * white - 1
    left = np.concatenate([second, white * (second - 2), second])
    right = np.concatenate([white, second])
    # A light-tailed cloud's moments vary less than a Gaussian's, so they use its own variances.
    pairs = (left @ right.T) ** 2 / ((left * left) @ (right * right).T + TINY)
    pairs[2 * d :, :d] = pairs[: 2 * d, d:] = 0
    np.fill_diagonal(pairs[2 * d :, d:], 0)
    turned = state.principal[1].T @ white
    cubes = turned * turned * turned
    skews, kurtoses = cubes.sum(axis=1), (cubes * turned).sum(axis=1) - 3 * n
    radial = second.sum(axis=0)
    return bool(
        pairs.max() < 8 + 5 * math.log(d)
        and pairs.sum() < 4 * d * (d + 3)
        and (skews**2).max() < 6 * n * (9 + 2 * math.log(d))
        and kurtoses.min() > -math.sqrt(24 * n * (5 + math.log(n) / 2))
        and (radial @ radial / n - 2 * d) ** 2 * n < 72 * d * (d + 2)
    )
