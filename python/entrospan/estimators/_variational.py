"""A bound on a divergence that holds for any guess at the density ratio."""

from __future__ import annotations

import math

from entrospan._data.arrays import FloatArray
from entrospan.estimators._means import exponential_mean, influence_variance


def variational_bound(at_first: FloatArray, at_second: FloatArray, t: float) -> tuple[float, float]:
    """Return a lower bound at order a = 1 - t and its error, given a guess h at two samples.

    By Hölder's inequality the divergence is at least -a ln E_f[exp(-t h)] / t - ln E_g[exp(a h)],
    with equality at h = ln(f / g). At order 1 this is the bound of Donsker and Varadhan.
    """
    order = 1 - t
    value = -exponential_mean(-at_first, t) - exponential_mean(at_second, order)
    variance = influence_variance(-at_first, t) / len(at_first)
    variance += influence_variance(at_second, order) / len(at_second)
    return order * value, order * math.sqrt(variance)
