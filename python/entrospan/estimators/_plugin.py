"""The default method: fit a density by clusters and invertible maps, and let trees correct it.

Everything here is an entropy relative to a reference, which is minus the divergence from it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from entrospan._data.arrays import IndexArray
from entrospan._maps.cloud import Cloud
from entrospan._maps.gaps import split_at_gaps
from entrospan._maps.mixture import divide, total_cost
from entrospan._maps.search import by_columns, gaussianise
from entrospan.estimators._cluster_fit import ClusterFit, Entropy
from entrospan.estimators._means import exponential_mean, influences, one_minus
from entrospan.estimators._request import Request
from entrospan.estimators._uncertainty import (
    Estimate,
    entropy_is_bounded,
    kullback_leibler_is_bounded,
)

_SURELY_GAUSSIAN = 64  # with fewer points, a heavy tail can pass for a normal one


def relative_entropy(cloud: Cloud, kept: int, request: Request) -> list[Estimate]:
    """Estimate the entropy of the `kept` densest points, at each order."""
    fits = fit_clusters(cloud, request)
    if kept < cloud.size:
        return _trimmed(fits, kept, request.orders)
    sizes, estimates = np.array([fit.n for fit in fits]), []
    for order in request.orders:
        t = one_minus(order)
        value, error = _pooled([fit.entropy(t) for fit in fits], sizes, sizes, t)
        estimates.append(Estimate(value, error, order, _is_bounded(fits, t)))
    return estimates


def fit_clusters(cloud: Cloud, request: Request) -> list[ClusterFit]:
    """Split the cloud at its gaps, and fit each part."""
    parts = split_at_gaps(cloud, request.workers)
    return [fit for _, part in parts for fit in _fit_part(part, request)]


def _fit_part(cloud: Cloud, request: Request) -> list[ClusterFit]:
    """Fit by maps of the whole or by a mixture, whichever is likelier."""
    mapped, is_done = by_columns(cloud)
    whole = [ClusterFit(mapped if is_done else gaussianise(cloud), request.workers)]
    if is_done and not whole[0].fits_badly:
        return whole
    parts = divide(cloud, request.rng)
    mixture = [ClusterFit(gaussianise(each), request.workers) for each in parts] or whole

    def cost(fits: list[ClusterFit]) -> float:
        return total_cost([fit.cloud for fit in fits])

    def true_cost(fits: list[ClusterFit]) -> float:
        return cost(fits) - sum(fit.missed_likelihood for fit in fits)

    if cost(whole) <= cost(mixture):
        return whole
    # If the clusters do not fit either, the trees decide, and one large tree may see the most.
    return min(whole, mixture, key=true_cost) if any(fit.fits_badly for fit in mixture) else mixture


def _trimmed(fits: Sequence[ClusterFit], kept: int, orders: Sequence[float]) -> list[Estimate]:
    sizes = np.array([fit.n for fit in fits])
    keys = [fit.sparseness() for fit in fits]
    owners = np.repeat(np.arange(len(fits)), sizes)
    counts = np.bincount(
        owners[np.concatenate(keys).argpartition(kept)[:kept]], minlength=len(fits)
    )
    used = np.flatnonzero(counts).tolist()
    estimates = []
    for order in orders:
        t = one_minus(order)
        parts = [fits[i].trimmed_entropy(t, keys[i], counts[i]) for i in used]
        estimates.append(Estimate(*_pooled(parts, sizes[used], counts[used], t), order))
    return estimates


def _pooled(
    parts: Sequence[Entropy], sizes: IndexArray, kept: IndexArray, t: float
) -> tuple[float, float]:
    """Combine clusters' entropies into one value and its error."""
    values, variances, biases = np.transpose(parts)
    total = kept.sum()
    values, shares = values + np.log(total / sizes), kept / total
    moves = influences(values, t, shares)
    weights = shares * (1 + t * moves)
    between = (1 - t) ** 2 * (shares @ moves**2) / total
    # Clusters' biases tend to agree, so they add up further than independent errors would.
    within = weights**2 @ (variances + biases**2 / 2) + (weights @ biases) ** 2 / 2
    return exponential_mean(values, t, shares), math.sqrt(between + within)


def _is_bounded(fits: Sequence[ClusterFit], t: float) -> bool:
    is_divergence = fits[0].white.scores is not None
    is_gaussian = all(fit.white.is_linear and fit.n >= _SURELY_GAUSSIAN for fit in fits)
    if is_divergence == (t > 0) or (is_gaussian and t <= 0.5):
        return True
    log_ratios = np.concatenate([fit.log_ratios - math.log(fit.n) for fit in fits])
    if is_divergence:
        return kullback_leibler_is_bounded(log_ratios)
    return entropy_is_bounded(log_ratios, fits[0].d, t)
