"""An entropy, or a divergence from a distribution, of distinct points that have a density."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import Cloud
from entrospan.estimators._gross import are_gross, are_trimmed_first
from entrospan.estimators._hero_michel import hero_michel_entropy
from entrospan.estimators._means import one_minus
from entrospan.estimators._plugin import relative_entropy
from entrospan.estimators._request import Request
from entrospan.estimators._sample import least_points, require_enough
from entrospan.estimators._saturation import is_unmoved, refuse_saturated, to_cube
from entrospan.estimators._uncertainty import Estimate


def entropy(points: FloatArray, request: Request) -> list[Estimate]:
    """Estimate the entropy at each order."""
    n, kept = len(points), request.kept(points)
    if request.by_paper:
        return hero_michel_entropy(points, request.orders, kept, request.workers)
    if kept < n:
        points = points[~are_trimmed_first(points, kept, request.workers)]
        return relative_entropy(Cloud.standardised(points), kept, request)
    if not (is_gross := are_gross(cloud := Cloud.standardised(points))).any():
        return relative_entropy(cloud, n, request)
    # Gross points may be typos or the start of a tail. They widen the interval, and do no more.
    cloud = Cloud.standardised(points[~is_gross])
    added = float(_own_log_volumes(cloud.apply(points[is_gross]), n).sum()) / n
    return [
        Estimate(each.value, math.hypot(each.standard_error, added), each.order, each.order == 1)
        for each in relative_entropy(cloud, cloud.size, request)
    ]


def divergence(
    scores: FloatArray, saturated: NDArray[np.bool_], request: Request
) -> list[Estimate]:
    """Take normal scores, which are infinite outside the support, and their unreliable rows.

    Both kinds are trimmed first. Unreliable rows that remain count as outside the support, if
    that cannot change the answer.
    """
    wanted, d = request.kept(scores), scores.shape[1]
    is_inside = np.isfinite(scores).all(axis=1)
    reliable = scores[is_inside & ~saturated]
    inside, lost = int(is_inside.sum()), int(saturated.sum())
    if lost == 0 or len(reliable) >= wanted:
        return divergence_from_normal(reliable, wanted, request)
    if len(reliable) < least_points(d):
        refuse_saturated(lost, len(scores))
    estimates = divergence_from_normal(reliable, wanted, request)
    share = (min(inside, wanted) - len(reliable)) / wanted
    for each in estimates:
        is_truly_infinite = one_minus(each.order) == 0 and inside < wanted
        if not (is_truly_infinite or is_unmoved(each, share, d)):
            refuse_saturated(lost, len(scores))
    return estimates


def divergence_from_normal(scores: FloatArray, wanted: int, request: Request) -> list[Estimate]:
    """Estimate it for `wanted` points. Those that have no `scores` are outside the support."""
    kept = min(wanted, len(scores))
    if kept == 0 or (kept < wanted and not any(map(one_minus, request.orders))):
        return [Estimate(math.inf, 0.0, order) for order in request.orders]
    require_enough(kept, scores.shape[1], "x", " inside the reference's support")
    gross = scores[:0]
    if request.by_paper:
        on_cube = hero_michel_entropy(to_cube(scores), request.orders, kept, request.workers)
        entropies = [replace(each, bounded=True) for each in on_cube]
    else:
        if kept < len(scores):
            scores = scores[~are_trimmed_first(scores, kept, request.workers, are_scores=True)]
        elif (is_gross := are_gross(Cloud.standardised(scores))).any():
            scores, gross, kept = scores[~is_gross], scores[is_gross], kept - int(is_gross.sum())
        entropies = relative_entropy(Cloud.against_normal(scores), kept, request)
    return [
        _with_the_rest(replace(each, value=-each.value), kept, gross, wanted) for each in entropies
    ]


def _with_the_rest(bulk: Estimate, count: int, gross: FloatArray, n: int) -> Estimate:
    """Extend the divergence of `count` points to `n`, of which the others are gross or outside."""
    if count == n:
        return bulk
    share = count / n
    if t := one_minus(bulk.order):
        # Below order 1, mass counts only where the reference has some.
        value = bulk.value - bulk.order / t * math.log(share)
        error = bulk.order / t * math.sqrt(1 / count - 1 / n)
        return replace(bulk, value=value, standard_error=math.hypot(bulk.standard_error, error))
    if count + len(gross) < n:
        return Estimate(math.inf, 0.0, bulk.order)
    far = Cloud.against_normal(gross)
    terms = (-far.log_reference - _own_log_volumes(far.values.T, n)) / n
    value = share * (bulk.value + math.log(share)) + float(terms.sum())
    return Estimate(value, math.hypot(bulk.standard_error, *terms), bulk.order, False)


def _own_log_volumes(far: FloatArray, n: int) -> FloatArray:
    """Return about -ln f at lone points, each of which has the ball out to it to itself."""
    return np.asarray(math.log(n) + far.shape[1] * np.log1p(np.abs(far).max(axis=1)))
