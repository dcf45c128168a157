"""Divides a cloud by a Gaussian mixture, where no smooth map could make it one Gaussian.

Each point joins a cluster c at random, with a chance p(c | x). Then f(x) = f(x | c) p(c) / p(c | x)
holds exactly, however poor the division, so each cluster can be measured on its own.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import PENALTY, Cloud, centred, gaussian_parameters, thinned

_MOST_COLUMNS = 32  # a fit's cost grows with their cube
_MOST_CLUSTERS = 16
_UNBIASED_PENALTY = 0.5  # what a parameter gains from noise alone
_MOST_FITTED, _MOST_TRIED = 4096, 512
_TRIAL_STEPS, _STEPS = 5, 6


def divide(whole: Cloud, rng: np.random.Generator) -> list[Cloud]:
    """Return the clusters, each with its reference weighted by p(c | x), or none for one."""
    d, n = whole.values.shape
    if d > _MOST_COLUMNS:
        return []
    white = whole.white.values
    sample = thinned(white, _MOST_FITTED)
    members = _find_groups(thinned(whole.values, _MOST_FITTED))
    if len(members) == 1:
        return []
    forms = _fit_mixtures(_products(sample), members[:, np.newaxis], _STEPS)[0][:, 0]
    fits = _evaluate(forms, white)
    while len(fits) > 1:
        log_chances = special.log_softmax(fits, axis=0)
        labels = (np.exp(log_chances).cumsum(axis=0)[:-1] < rng.random(n)).sum(axis=0)
        sizes = np.bincount(labels, minlength=len(fits))
        if sizes.min() >= least_size(d):
            return [
                whole.weighted(logs).subset(np.flatnonzero(labels == label))
                for label, logs in enumerate(log_chances)
            ]
        fits = np.delete(fits, sizes.argmin(), axis=0)
    return []


def total_cost(clusters: Sequence[Cloud], penalty: float = _UNBIASED_PENALTY) -> float:
    """Return the clusters' costs, with those of their Gaussians and of picking among them."""
    d, sizes = len(clusters[0].values), [each.size for each in clusters]
    parameters = sum((gaussian_parameters(d) + 1) * size / max(size - d - 2, 1) for size in sizes)
    picking = sum(size * math.log(sum(sizes) / size) for size in sizes)
    return sum(each.cost for each in clusters) + penalty * parameters + picking


def least_size(d: int) -> int:
    """Return the fewest points that make a cluster in `d` dimensions."""
    return 2 * d + 8


def _find_groups(values: FloatArray) -> FloatArray:
    """Halve the cloud for as long as that pays. Return a row of 0 and 1 for each group."""
    n = values.shape[1]
    waiting, groups = [np.arange(n)], list[FloatArray]()
    while waiting:
        rows = waiting.pop(0)
        has_room = len(waiting) + len(groups) + 2 <= _MOST_CLUSTERS
        in_first = _halve(Cloud.of(values[:, rows])) if has_room else None
        if in_first is None:
            groups.append(np.bincount(rows, minlength=n).astype(np.float64))
        else:
            waiting += [rows[in_first], rows[~in_first]]
    return np.array(groups)


def _halve(group: Cloud) -> np.typing.NDArray[np.bool_] | None:
    d, n = group.values.shape
    least = least_size(d)
    if n < 2 * least:
        return None
    tried = thinned(group.white.values, max(_MOST_TRIED, 32 * d))
    products, guesses = _products(tried), _first_guesses(group, tried)
    _, chances, fits = _fit_mixtures(products, np.array([guesses, 1 - guesses]), _TRIAL_STEPS)
    fits[chances.sum(axis=2).min(axis=0) < least] = -np.inf
    forms = _fit_mixtures(products, chances[:, [fits.argmax()]], _STEPS)[0][:, 0]
    (log_odds,) = _evaluate(forms[:1] - forms[1:], group.white.values)
    in_first = np.asarray(log_odds > 0)
    if not least <= in_first.sum() <= n - least:
        return None
    # Overlap earns nothing here, so one skewed or flat cluster is left to the maps.
    halves = [group.subset(np.flatnonzero(side)) for side in (in_first, ~in_first)]
    return in_first if total_cost(halves, PENALTY) < total_cost([group], PENALTY) else None


def _first_guesses(group: Cloud, white: FloatArray) -> FloatArray:
    """Cut across the principal axes, those of kurtosis and the skew; part inner from outer."""
    principal = group.principal[1].T @ centred(thinned(group.values, white.shape[1]))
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


def _lifted(values: FloatArray) -> FloatArray:
    """Add a constant row, so that one matrix can hold a Gaussian's mean and covariance."""
    return np.vstack([np.ones(values.shape[1]), values])


def _evaluate(forms: FloatArray, values: FloatArray) -> FloatArray:
    """Return each quadratic form's value at each point."""
    lifted = _lifted(values)
    return np.array([np.einsum("ij,ij->j", form @ lifted, lifted) for form in forms])


def _products(values: FloatArray) -> FloatArray:
    lifted = _lifted(values)
    return np.asarray(lifted[:, np.newaxis] * lifted).reshape(len(lifted) ** 2, -1)
