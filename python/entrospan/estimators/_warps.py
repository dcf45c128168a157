"""The maps that put right one distribution at a time: each column's, or the radius's."""

from __future__ import annotations

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import (
    CHARGE,
    TINY,
    Warped,
    energies_of,
    log_deviations,
)
from entrospan.estimators._quantiles import extend, knots_for, match_quantiles

_FINE_FROM = 512


def warp_columns(state: Warped) -> Warped:
    """Give each column a normal distribution, unless it seems to have one."""
    d, n = state.cloud.shape
    places = state.cloud.argsort(axis=1) + np.arange(0, d * n, n)[:, np.newaxis]
    ordered = state.cloud.take(places)
    best, best_logs = ordered, np.zeros((d, n))
    least, counts = n * log_deviations(ordered), np.zeros(d, dtype=np.int64)
    for fineness in (1, 3) if n >= _FINE_FROM else (1,):
        knots = knots_for(n, fineness)
        values, logs = match_quantiles(ordered, knots, knots.scores)
        count = len(knots.ranks) - 2
        costs = n * log_deviations(values) + logs.sum(axis=1) + CHARGE * count
        better = costs < least
        if not better.any():
            break
        best = np.where(better[:, np.newaxis], values, best)
        best_logs[better], least[better], counts[better] = logs[better], costs[better], count
    if best is ordered:
        return state
    cloud, log_jacobians = np.empty((2, d * n))
    cloud[places], log_jacobians[places] = best, best_logs
    total = log_jacobians.reshape(d, n).sum(axis=0)

    def apply(others: FloatArray) -> FloatArray:
        mapped = others.copy()
        for j in np.flatnonzero(counts):
            mapped[j] = extend(others[j], ordered[j], best[j])
        return mapped

    return state.then(apply, cloud.reshape(d, n), total, int(counts.sum()))


def warp_radii(state: Warped) -> Warped:
    """Give the distances from the centre the distribution of a Gaussian's."""
    white = state.white
    d, n = white.cloud.shape
    radii = np.sqrt(2 * white.energies) + TINY
    order, knots = radii.argsort(), knots_for(n, 1)
    targets = np.sqrt(special.chdtri(d, special.ndtr(-knots.scores)))
    matched, logs = np.empty((2, n))
    matched[order], logs[order] = match_quantiles(radii[np.newaxis, order], knots, targets)
    ratios = matched / radii

    def apply(others: FloatArray) -> FloatArray:
        old = np.sqrt(2 * energies_of(others)) + TINY
        inside = old * ratios[order[0]]
        new = np.where(old < radii[order[0]], inside, extend(old, radii[order], matched[order]))
        return np.asarray(others * (new / old))

    logs -= (d - 1) * np.log(ratios)
    return white.then(apply, white.cloud * ratios, logs, len(knots.ranks) - 1)
