"""The divergence of one sample from another.

A classifier gives a bound that errs low and is 0 between like samples. Fitted densities are more
precise, but can claim anything. So their value stands only if the reference's tree finds it well
fitted and the bound sees a fair part of it, or if the samples hardly overlap.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import Cloud, gaussian_parameters
from entrospan.estimators._classifier import DensityRatio, density_ratio
from entrospan.estimators._cluster_fit import MAP_ERROR, blur
from entrospan.estimators._gross import are_gross, are_trimmed_first
from entrospan.estimators._means import influences, one_minus
from entrospan.estimators._one_sample import divergence_from_normal
from entrospan.estimators._plugin import fit_clusters
from entrospan.estimators._quadratic import Quadratic
from entrospan.estimators._request import Request
from entrospan.estimators._sample import NoDensityError, continuous
from entrospan.estimators._uncertainty import Estimate
from entrospan.estimators._variational import variational_bound

# These were chosen on the `samples` and `tasks` tables of bench/accuracy.py.
_MOST_CLAIMED = 5  # times the bound
_REFUTED = 2.0  # standard errors below the bound
_APART = 0.2  # the share of the estimate that rests on points beyond all of the reference's
_OUTSIDE = 30  # such points, which leave room for an infinite Kullback-Leibler divergence
_UNDETECTED = 0.6  # the divergence that the classifier may take for chance, times the root of n
_MISFIT = 0.04  # the share of the divergence that the classifier may miss unnoticed
_UNSEEN = 0.6  # the structure that neighbours miss, for each nat that they find


def divergence_between(x: FloatArray, y: FloatArray, request: Request) -> list[Estimate]:
    """Estimate the divergence of `x` from `y` at each order."""
    kept = request.kept(x)
    x = x[~are_trimmed_first(x, kept, request.workers)]
    ratio = density_ratio(x, y, request.rng, request.workers)
    bounds = [_bound(ratio, kept, x.shape[1], order) for order in request.orders]
    if not ratio.freedom or not (fitted := _FittedDensities.of(x, y, kept, request)):
        return [bound for bound, _ in bounds]
    # Order 1/2 is where the classifier sees most, so the claim is checked there.
    seen, _ = _bound(ratio, kept, x.shape[1], 0.5)
    trimming = math.log(len(x) / kept)
    most = trimming + _MOST_CLAIMED * (seen.value - trimming + seen.standard_error)
    is_credible = fitted.fits_well and fitted.hellinger.value < most
    estimates = []
    for (bound, beyond), claim in zip(bounds, fitted.estimates, strict=True):
        excess = claim.value - bound.value
        if not fitted.is_normal:
            # Beyond its own points, the tail of such a reference is a guess.
            guessed = excess / 2 if beyond > _APART else beyond * claim.value / 2
            error = max(claim.standard_error, guessed)
            claim = Estimate(claim.value, error, claim.order, claim.bounded and bound.bounded)
        if beyond > _APART:
            estimates.append(replace(claim, bounded=False) if excess > 0 else bound)
        else:
            is_refuted = excess < -_REFUTED * math.hypot(bound.standard_error, claim.standard_error)
            estimates.append(claim if is_credible and not is_refuted else bound)
    return estimates


def _bound(ratio: DensityRatio, kept: int, d: int, order: float) -> tuple[Estimate, float]:
    """Return the bound, and the share of it that rests on points beyond all of the reference's."""
    t, n, m = one_minus(order), len(ratio.first), len(ratio.second)
    first, second = _trimmed(ratio, kept, order) if kept < n else (ratio.first, ratio.second)
    # No sample can confirm a ratio much above its size, and a cap keeps one point from ruling.
    caps = math.log(m) * np.array([0.25, 0.5, 0.75, 1])
    value, error = max(
        variational_bound(first.clip(-math.log(n), cap), second.clip(None, cap), t) for cap in caps
    )
    underfit = order * (1 / n + 1 / m) * max(1 + math.sqrt(d) / 2, ratio.freedom / 4)
    underfit = max(underfit, order * _UNDETECTED / math.sqrt(min(n, m)))
    misfit = _MISFIT * (1 + blur(min(n, m), d))
    # A few neighbours' labels are a blurred and noisy view, which shows only part of what is there.
    unseen = _UNSEEN * ratio.by_neighbours * max(value - math.log(n / kept), 0)
    value, error = value + unseen, math.hypot(error, underfit, 0.6 * unseen, misfit * value)
    is_beyond = first > ratio.second.max() + 1e-9
    beyond = float(np.mean(is_beyond * (1 + t * influences(-first, t))))
    bounded = beyond <= _APART and (t > 0 or beyond * min(m, n) < _OUTSIDE)
    return Estimate(value, error, order, bounded), beyond


def _trimmed(ratio: DensityRatio, kept: int, order: float) -> tuple[FloatArray, FloatArray]:
    """Return the log ratios of the `kept` points where it is highest, and of the reference."""
    first = np.sort(ratio.first)[-kept:]
    edge = first[0]
    # The reference counts above the edge, in part on it, and next to nothing below.
    on_edge = np.sum(first == edge) / np.sum(ratio.first == edge)
    log_weights = np.select(
        [ratio.second > edge, ratio.second == edge], [0, math.log(on_edge)], -50
    )
    return first, ratio.second + log_weights / order


@dataclass(frozen=True)
class _FittedDensities:
    """The maps that make the reference normal stand in for a distribution's transform."""

    estimates: list[Estimate]
    hellinger: Estimate  # the one at order 1/2
    fits_well: bool
    is_normal: bool

    @classmethod
    def of(
        cls, x: FloatArray, y: FloatArray, kept: int, request: Request
    ) -> _FittedDensities | None:
        """Return nothing if a sample has no density."""
        try:
            x, y = (continuous(each, None, request.rng, "", None) for each in (x, y))
            cloud = Cloud.standardised(y[~are_gross(Cloud.standardised(y))])
            fit, *others = fit_clusters(cloud, request)
            white = cloud.white if others else fit.white
            is_gross = are_gross(Cloud.standardised(scores := white.apply(x)))
            scores = scores[~is_gross]
            found = divergence_from_normal(scores, min(kept, len(scores)), request.with_order(0.5))
        except NoDensityError:
            return None
        own = Cloud.against_normal(scores).white
        *estimates, hellinger = (_with_fitted_reference(each, own, white) for each in found)
        if is_gross.any() and kept == len(x):
            estimates = [replace(each, bounded=each.order < 1) for each in estimates]
        fits_well = not (others or fit.fits_badly)
        return cls(estimates, hellinger, fits_well, fits_well and white.is_linear)


def _with_fitted_reference(estimate: Estimate, own: Cloud, reference: Cloud) -> Estimate:
    """Take off what fitting the reference adds to a divergence, and add its variance."""
    (d, m), parameters = reference.values.shape, reference.parameters
    gaussian = Quadratic.of_scores(own, one_minus(estimate.order))
    optimism = gaussian.reference_optimism(m) + estimate.order * parameters / (2 * m)
    variance = estimate.standard_error**2 + gaussian.reference_variance(m)
    variance += (gaussian_parameters(d) + parameters) * (1 / m + 2 / own.size) / m
    variance += (MAP_ERROR * d) ** 2 / m if parameters else 0
    return replace(estimate, value=estimate.value - optimism, standard_error=math.sqrt(variance))
