"""Divides a cloud into clusters, which no smooth map could make into one Gaussian.

Each point joins a cluster c at random, with a chance p(c | x). Then f(x) = f(x | c) p(c) / p(c | x)
holds exactly, however poor the division, so each cluster can be measured on its own.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan.estimators._cloud import CHARGE, Warped, centred, gaussian_parameters, thinned
from entrospan.estimators._sample import Draw

_MOST_COLUMNS = 16  # a fit's cost grows with their cube
_MOST_CLUSTERS = 16
_MOST_FITTED, _MOST_TRIED = 4096, 512
_TRIAL_STEPS, _STEPS = 5, 6


def divide(whole: Warped, draw: Draw) -> tuple[list[Warped], float]:
    """Return the clusters, weighted by p(c | x), and the mean of -ln p(c | x); none for one."""
    d, n = whole.cloud.shape
    if d > _MOST_COLUMNS:
        return [], 0.0
    white = whole.white.cloud
    sample = thinned(white, _MOST_FITTED)
    members = _find_groups(thinned(whole.cloud, _MOST_FITTED))
    if len(members) == 1:
        return [], 0.0
    forms = _fit_mixtures(_products(sample), members[:, np.newaxis], _STEPS)[0][:, 0]
    fits = _evaluate(forms, white)
    while len(fits) > 1:
        log_chances = special.log_softmax(fits, axis=0)
        labels = (np.exp(log_chances).cumsum(axis=0)[:-1] < draw(n)).sum(axis=0)
        sizes = np.bincount(labels, minlength=len(fits))
        if sizes.min() >= _least_size(d):
            return [
                whole.weighted(logs).subset(labels == label)
                for label, logs in enumerate(log_chances)
            ], -float(log_chances[labels, np.arange(n)].mean())
        fits = np.delete(fits, sizes.argmin(), axis=0)
    return [], 0.0


def cluster_cost(cluster: Warped, n: int, charge: float = CHARGE) -> float:
    """Return a cluster's cost, with that of its Gaussian and of picking it from `n` points."""
    d, size = len(cluster.cloud), cluster.size
    parameters = (gaussian_parameters(d) + 1) * size / (size - d - 2)
    return cluster.cost + charge * parameters + size * math.log(n / size)


def _least_size(d: int) -> int:
    return 2 * d + 8


def _find_groups(cloud: FloatArray) -> FloatArray:
    """Halve the cloud for as long as that pays. Return a row of 0 and 1 for each group."""
    n = cloud.shape[1]
    waiting, groups = [np.arange(n)], list[FloatArray]()
    while waiting:
        rows = waiting.pop(0)
        has_room = len(waiting) + len(groups) + 2 <= _MOST_CLUSTERS
        in_first = _halve(Warped(cloud[:, rows], np.zeros(len(rows)))) if has_room else None
        if in_first is None:
            groups.append(np.bincount(rows, minlength=n).astype(np.float64))
        else:
            waiting += [rows[in_first], rows[~in_first]]
    return np.array(groups)


def _halve(group: Warped) -> np.typing.NDArray[np.bool_] | None:
    d, n = group.cloud.shape
    least = _least_size(d)
    if n < 2 * least:
        return None
    tried = thinned(group.white.cloud, _MOST_TRIED)
    products, guesses = _products(tried), _first_guesses(group, tried)
    _, chances, fits = _fit_mixtures(products, np.array([guesses, 1 - guesses]), _TRIAL_STEPS)
    fits[chances.sum(axis=2).min(axis=0) < least] = -np.inf
    forms = _fit_mixtures(products, chances[:, [fits.argmax()]], _STEPS)[0][:, 0]
    (log_odds,) = _evaluate(forms[:1] - forms[1:], group.white.cloud)
    in_first = np.asarray(log_odds > 0)
    if not least <= in_first.sum() <= n - least:
        return None
    # Overlap earns nothing here, so one skewed or flat cluster is left to the maps.
    halves = sum(cluster_cost(group.subset(side), n) for side in (in_first, ~in_first))
    return in_first if halves < cluster_cost(group, n) else None


def _first_guesses(group: Warped, white: FloatArray) -> FloatArray:
    """Cut across the principal axes, those of kurtosis and the skew; part inner from outer."""
    principal = group.principal[1].T @ centred(thinned(group.cloud, _MOST_TRIED))
    squares = (white * white).sum(axis=0)
    turned = np.linalg.eigh((white * squares) @ white.T)[1].T @ white
    sides = [principal[-3:], turned, white @ squares @ white, np.median(squares) - squares]
    return np.asarray(np.vstack([*sides, np.abs(turned[0]) - np.abs(turned[-1])]) > 0, dtype=float)


def _fit_mixtures(
    products: FloatArray, chances: FloatArray, steps: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Run EM on several Gaussian mixtures at once, from `chances[component, mixture, point]`.

    Return each component's log density as a quadratic form, the new chances, and how well each
    mixture fits.
    """
    size = math.isqrt(len(products))
    ridge = 1e-12 * np.eye(size)
    for _ in range(steps):
        sums = (chances @ products.T).reshape(*chances.shape[:2], size, size)
        counts = sums[..., 0, 0] + 1e-6
        moments = sums / counts[..., np.newaxis, np.newaxis] + ridge
        peaks = np.log(counts) - np.linalg.slogdet(moments)[1] / 2
        forms = np.linalg.inv(moments) / -2
        forms[..., 0, 0] += peaks
        logs = forms.reshape(*chances.shape[:2], -1) @ products
        chances = np.exp(np.maximum(logs - logs.max(axis=0), -60))
        chances /= chances.sum(axis=0)
    return forms, chances, (counts * peaks).sum(axis=0)


def _lifted(cloud: FloatArray) -> FloatArray:
    """Add a constant row, so that one matrix can hold a Gaussian's mean and covariance."""
    return np.vstack([np.ones(cloud.shape[1]), cloud])


def _evaluate(forms: FloatArray, cloud: FloatArray) -> FloatArray:
    """Return each quadratic form's value at each point."""
    lifted = _lifted(cloud)
    return np.array([np.einsum("ij,ij->j", form @ lifted, lifted) for form in forms])


def _products(cloud: FloatArray) -> FloatArray:
    lifted = _lifted(cloud)
    return np.asarray(lifted[:, np.newaxis] * lifted).reshape(len(lifted) ** 2, -1)
