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


def ksg_information(x: Any, y: Any, k: int = 3) -> float:
    """Kraskov, Stögbauer and Grassberger's first estimator, on columns of unit variance."""
    rng, sides = np.random.default_rng(0), []
    for values in map(np.asarray, (x, y)):
        if values.dtype.kind == "U":
            values = np.unique(values, return_inverse=True)[1]
        points = stats.zscore(values.reshape(len(values), -1).astype(float))
        sides.append(points + 1e-10 * rng.standard_normal(points.shape))
    pairs = np.hstack(sides)
    centres = slice(None, None, 1 if pairs.shape[1] < 8 else 20)  # a search there reads every row
    radii = spatial.KDTree(pairs).query(pairs[centres], [k + 1], p=np.inf)[0][:, 0] * (1 - 1e-12)
    counts = [
        spatial.KDTree(each).query_ball_point(each[centres], radii, p=np.inf, return_length=True)
        for each in sides
    ]
    return float(
        special.digamma([k, len(pairs)]).sum() - special.digamma(counts).mean(axis=1).sum()
    )


def knn_entropy(x: Array, k: int = 4) -> float:
    """Kozachenko and Leonenko's estimator of Shannon's entropy. A little noise breaks ties."""
    n, d = x.shape
    x = x + 1e-10 * np.random.default_rng(0).standard_normal((n, d))
    radii = spatial.KDTree(x).query(x, [k + 1])[0]
    log_ball = d / 2 * np.log(np.pi) - special.gammaln(d / 2 + 1)
    return float(special.digamma(n) - special.digamma(k) + log_ball + d * np.log(radii).mean())
