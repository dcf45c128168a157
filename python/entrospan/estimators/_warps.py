"""Invertible maps that each remove one way of not being Gaussian.

Entropy changes by a map's log Jacobian and by nothing else, so a poor map costs accuracy, never
consistency.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from entrospan._validation import FloatArray
from entrospan.estimators._cloud import CHARGE, TINY, Warped, centred, thinned
from entrospan.estimators._quantiles import knots_for, match_quantiles

_UNMIXING_STEPS = 15
_SCORE_DEGREE = 5
_TREND_DEGREE, _SPREAD_DEGREE = 7, 3


def warp_columns(state: Warped) -> Warped:
    """Give each column a normal distribution, unless it seems to have one."""
    d, n = state.cloud.shape
    places = state.cloud.argsort(axis=1) + np.arange(0, d * n, n)[:, np.newaxis]
    ordered = state.cloud.take(places)
    best, best_logs = ordered, np.zeros((d, n))
    least, counts = n * _log_deviations(ordered), np.zeros(d, dtype=np.int64)
    for knots in (knots_for(n, 1), knots_for(n, 3)):
        values, logs = match_quantiles(ordered, knots, knots.scores)
        count = len(knots.ranks) - 2
        costs = n * _log_deviations(values) + logs.sum(axis=1) + CHARGE * count
        better = costs < least
        if not better.any():
            break
        best = np.where(better[:, np.newaxis], values, best)
        best_logs[better], least[better], counts[better] = logs[better], costs[better], count
    if best is ordered:
        return state
    cloud, log_jacobians = np.empty((2, d * n))
    cloud[places], log_jacobians[places] = best, best_logs
    return state.then(
        cloud.reshape(d, n), log_jacobians.reshape(d, n).sum(axis=0), sum(counts.tolist())
    )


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
    return white.then(white.cloud * ratios, logs - (d - 1) * np.log(ratios), len(knots.ranks) - 1)


def unmix(state: Warped) -> Warped:
    """Turn the axes until the columns are as independent as can be, and then warp each."""
    white = state.white
    d = len(white.cloud)
    sample = thinned(white.cloud, 1024 * d)
    unmixing = np.eye(d)
    for _ in range(_UNMIXING_STEPS):
        step = _unmixing_step(unmixing @ sample)
        unmixing -= step @ unmixing
        unmixing /= np.linalg.norm(unmixing, axis=1, keepdims=True)
        if np.abs(step).max() < 0.2 / math.sqrt(sample.shape[1]):
            break
    log_jacobian = -float(np.linalg.slogdet(unmixing)[1])
    return warp_columns(white.then(unmixing @ white.cloud, log_jacobian, d * (d - 1) // 2))


def _unmixing_step(sources: FloatArray) -> FloatArray:
    """Return a Newton step for the likelihood, with each source's score function fitted to it."""
    n = sources.shape[1]
    damping = 1 / np.sqrt(1 + sources**2 / 9)
    powers = _powers(sources * damping, _SCORE_DEGREE)
    slopes = np.zeros((len(sources), _SCORE_DEGREE + 1, 1))
    slopes[:, 1:] = powers[:, :-1] @ (damping * damping * damping)[..., np.newaxis]
    slopes *= np.arange(_SCORE_DEGREE + 1)[:, np.newaxis]
    weights = np.linalg.solve(_gram(powers, powers), slopes)
    gradient = (weights.swapaxes(1, 2) @ powers)[:, 0] @ sources.T / n
    # Gaussian sources have information 1, and no direction to find.
    information = np.maximum((weights * slopes).sum(axis=1) / n, 1.02)
    step = (information.T * gradient - gradient.T) / (information * information.T - 1)
    np.fill_diagonal(step, 0)
    return np.asarray(step / max(1, 2 * np.abs(step).max()))


def unbend(state: Warped) -> Warped:
    """Take out the strongest curved trend of one column along another, in mean and in spread."""
    log_scales = _log_deviations(state.cloud)
    cloud = centred(state.cloud) * np.exp(-log_scales)[:, np.newaxis]
    along, column = _most_bent_pair(thinned(cloud, 2048))
    curves = _curves(cloud[np.newaxis, along])[0]

    def straightened(rest: FloatArray, log_spreads: FloatArray | float, count: int) -> Warped:
        changed = cloud.copy()
        changed[column] = rest * np.exp(-log_spreads)
        return state.then(changed, log_spreads + float(log_scales.sum()), count)

    rest = _residuals(cloud[column], curves, curves)
    level = straightened(rest, 0.0, _TREND_DEGREE + 1)
    log_sizes = np.log(np.abs(rest) + 0.05 * np.abs(rest).mean() + TINY)
    gentle = curves[: _SPREAD_DEGREE + 1]
    log_spreads = (log_sizes - _residuals(log_sizes, gentle, gentle)).clip(-20, 20)
    rest = _residuals(cloud[column], curves, curves * np.exp(-2 * log_spreads))
    even = straightened(rest, log_spreads, _TREND_DEGREE + 1 + _SPREAD_DEGREE)
    return level if level.cost < even.cost else even


def _most_bent_pair(cloud: FloatArray) -> tuple[int, int]:
    """Return the column whose curves best explain another's value and size, and that other."""
    curves = _curves(cloud)
    inverses = np.linalg.inv(_gram(curves, curves))

    def unexplained(values: FloatArray) -> FloatArray:
        products = curves @ values.T
        explained = ((inverses @ products) * products).sum(axis=1) / (values**2 + TINY).sum(axis=1)
        return np.asarray(np.maximum(1 - explained, 1e-9))

    squares = np.maximum((cloud * cloud).sum(axis=1), TINY)
    left_by_lines = 1 - (cloud @ cloud.T) ** 2 / squares / squares[:, np.newaxis]
    gains = left_by_lines / unexplained(cloud) / unexplained(centred(np.abs(cloud)))
    np.fill_diagonal(gains, -np.inf)
    return divmod(int(gains.argmax()), len(cloud))


def _curves(cloud: FloatArray) -> FloatArray:
    """Return smooth functions of each standardised column, of which only two are unbounded."""
    bounded = _powers(cloud / np.sqrt(4 + cloud**2), _TREND_DEGREE)
    return np.concatenate([bounded, _powers(cloud, 2)[:, 1:]], axis=1)


def _powers(cloud: FloatArray, degree: int) -> FloatArray:
    powers = np.empty((len(cloud), degree + 1, cloud.shape[1]))
    powers[:, 0] = 1
    for k in range(degree):
        np.multiply(powers[:, k], cloud, out=powers[:, k + 1])
    return powers


def _gram(basis: FloatArray, weighted: FloatArray) -> FloatArray:
    gram = weighted @ basis.swapaxes(-1, -2)
    identity = np.eye(gram.shape[-1])
    return np.asarray(gram * (1 + 1e-10 * identity) + 1e-12 * identity)


def _residuals(values: FloatArray, basis: FloatArray, weighted: FloatArray) -> FloatArray:
    return np.asarray(values - np.linalg.solve(_gram(basis, weighted), weighted @ values) @ basis)


def _log_deviations(cloud: FloatArray) -> FloatArray:
    gaps = centred(cloud)
    return np.asarray(np.log(np.einsum("ij,ij->i", gaps, gaps) / cloud.shape[1] + TINY) / 2)
