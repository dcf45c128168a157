"""The estimators that ours are compared with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import infomeasure
import numpy as np
from accuracy_densities import Array
from scipy import spatial, special, stats


def knn_divergence(x: Array, y: Array, orders: Sequence[float], k: int = 4) -> Array:
    """The two-sample estimator of Póczos and Schneider; Wang, Kulkarni and Verdú's at order 1."""
    (n, d), m = x.shape, len(y)
    own = spatial.KDTree(x).query(x, [k + 1])[0][:, 0]
    other = spatial.KDTree(y).query(x, [k])[0][:, 0]
    log_ratios = np.log((n - 1) / m) + d * np.log(own / other)

    def at(tilt: float) -> float:
        if tilt == 0:
            return -log_ratios.mean()
        constant = 2 * special.gammaln(k) - special.gammaln(k + tilt) - special.gammaln(k - tilt)
        return -(special.logsumexp(tilt * log_ratios) - np.log(n) + constant) / tilt

    return np.array([at(1 - order) for order in orders])


def peer_values(
    x: Array, reference: Any, orders: Sequence[float], rng: np.random.Generator
) -> dict[str, Array]:
    """Return each peer's estimates, with NaN at the orders that it does not offer."""
    # As in the paper, a divergence is minus the entropy of the flattened points.
    sign, flat = (1, x) if reference is None else (-1, reference.cdf(x))
    entropies = [infomeasure.entropy(flat, approach="renyi", alpha=a) for a in orders]
    values = {"infomeasure": sign * np.array(entropies)}
    if x.shape[1] == 1:
        shannon = sign * stats.differential_entropy(flat[:, 0])
        values["SciPy"] = np.where(np.equal(orders, 1), shannon, np.nan)
    if reference is not None:
        values["kNN"] = knn_divergence(x, reference.rvs(x.shape, random_state=rng), orders)
    return values
