"""The divergence from a reference that is known only by a sample.

Both samples go through the same maps, each is fitted by a Gaussian, and neighbours correct the two
fits alike. So when the samples agree, the biases cancel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._validation import FloatArray
from entrospan.estimators._balls import log_ball_masses
from entrospan.estimators._calibration import null_generator
from entrospan.estimators._cloud import CHARGE, LOG_ROOT_TWO_PI, Warped, centred, whitening
from entrospan.estimators._estimate import Figure, corrected
from entrospan.estimators._gaussianise import gaussianise
from entrospan.estimators._means import (
    influences,
    tilt_of,
    tilted_mean,
    tilted_row_means,
    tilted_variance,
)
from entrospan.estimators._quadratic import Quadratic
from entrospan.estimators._sample import standardise

_NEIGHBOURS = 4
_NULL_POINTS = 2**15


class TwoSamples:
    """The Gaussian fits' ln(reference / density) at each point, and the neighbours' corrections."""

    def __init__(self, points: FloatArray, reference: FloatArray, workers: int) -> None:
        (self.n, self.d), self.m = points.shape, len(reference)
        own, other = _in_common_frame(points, reference)
        matrix = whitening(centred(other))[0]
        scores = matrix @ (own - other.mean(axis=1, keepdims=True))
        self.white = Warped.against_normal(scores).white
        self.surprises = self.white.log_jacobians + self.white.energies + self.d * LOG_ROOT_TWO_PI
        self._frames = [
            np.ascontiguousarray(each.T)
            for each in (self.white.cloud, scores, matrix @ centred(other))
        ]
        self._workers = workers

    def corrections(self, k: int) -> FloatArray:
        own, scores, other = self._frames
        own_radii = _core.nearest_neighbours(own, k, self._workers)[0][:, -1]
        distances = _core.NeighbourIndex(other).query(scores, k + 1, self._workers)[0]
        # A row that both samples hold is not its own neighbour.
        radii = np.where(distances[:, 0] < 1e-12, distances[:, -1], distances[:, -2])
        return log_ball_masses(own, own_radii, self.n, k) - log_ball_masses(
            scores, radii, self.m, k
        )


def two_sample_entropy(
    points: FloatArray, reference: FloatArray, orders: Sequence[float], kept: int, workers: int
) -> list[Figure]:
    """Estimate minus the divergence of the `kept` points that are densest relative to the other."""
    pair = TwoSamples(points, reference, workers)
    corrections = pair.corrections(_NEIGHBOURS)
    if kept < pair.n:
        chosen = _sparseness(pair).argpartition(kept)[:kept]
        return [_trimmed(pair, corrections, chosen, tilt_of(order)) for order in orders]
    return [_whole(pair, corrections, tilt_of(order)) for order in orders]


def _in_common_frame(points: FloatArray, reference: FloatArray) -> list[FloatArray]:
    """Return both clouds after the maps, if any, under which two Gaussians fit them best."""
    pooled = standardise(np.vstack([points, reference]))[0]
    is_own = np.arange(pooled.shape[1]) < len(points)
    plain = Warped(pooled, np.zeros(len(is_own)))
    frames = [
        (each.subset(is_own), each.subset(~is_own)) for each in (plain, gaussianise(plain)[0])
    ]
    best = min(frames, key=lambda pair: pair[0].cost + pair[1].cost - CHARGE * pair[0].parameters)
    return [each.cloud for each in best]


def _whole(pair: TwoSamples, corrections: FloatArray, tilt: float) -> Figure:
    quadratic = Quadratic.fit(pair.white, pair.surprises, tilt)
    seen = tilted_mean(pair.surprises, tilt)
    unseen_tails = quadratic.mean() - tilted_mean(quadratic.at(pair.white.cloud), tilt)
    usual, tail_noise = _unseen_tails_by_chance(quadratic, pair.n)
    change, noise = _change_by(corrections, pair.surprises, pair, tilt)
    sampling = max(
        quadratic.variance(pair.n), (1 - tilt) ** 2 * tilted_variance(pair.surprises, tilt) / pair.n
    )
    change -= unseen_tails - usual
    return _conclude(pair, quadratic, seen + unseen_tails, sampling, change, noise + tail_noise)


def _trimmed(pair: TwoSamples, corrections: FloatArray, chosen: FloatArray, tilt: float) -> Figure:
    surprises, share = pair.surprises[chosen], len(chosen) / pair.n
    fitted = tilted_mean(surprises, tilt) + math.log(share)
    sampling = tilted_variance(pair.surprises, 0) / len(chosen)
    sampling -= math.log(share) * pair.d * (pair.d + 3) / 4 * (1 / pair.n + 1 / pair.m)
    quadratic = Quadratic.fit(pair.white, pair.surprises, tilt)
    change, noise = _change_by(corrections[chosen], surprises, pair, tilt)
    return _conclude(pair, quadratic, fitted, sampling, change, noise)


def _conclude(
    pair: TwoSamples,
    quadratic: Quadratic,
    fitted: float,
    sampling: float,
    change: float,
    noise: float,
) -> Figure:
    n, m, d = pair.n, pair.m, pair.d
    fitted += quadratic.optimism(n) + quadratic.reference_optimism(m)
    sampling += quadratic.reference_variance(m) + d * (d + 3) / 4 * (1 / n + 1 / m) ** 2
    value, variance = corrected(fitted, sampling, change, noise, rise_doubt=2.5)
    missed = 1.5 * max(0, abs(change) - math.sqrt(noise)) * d * min(n, m) ** (-1 / d)
    return Figure(value, math.sqrt(variance + missed**2 + 0.4 * noise))


def _change_by(
    corrections: FloatArray, surprises: FloatArray, pair: TwoSamples, tilt: float
) -> tuple[float, float]:
    """Return how far the corrections move the exponential mean, and its variance by chance."""
    k = _NEIGHBOURS
    # The ratio of two Gamma(k) variables has an exponential mean above 0.
    inflation = special.gammaln([k + tilt, k - tilt]).sum() - 2 * special.gammaln(k)
    change = tilted_mean(surprises + corrections, tilt) - tilted_mean(surprises, tilt)
    weights = (1 + tilt * influences(surprises, tilt)) / len(surprises)
    # Where the reference is thin, many points share the same few of its neighbours.
    crowding = np.minimum(np.exp(np.minimum(-surprises, 30)) * pair.n / pair.m, len(surprises) / k)
    noise = float(weights**2 @ (0.6 + 0.3 * crowding))
    return change - (float(inflation) / tilt if tilt else 0), noise


def _unseen_tails_by_chance(quadratic: Quadratic, n: int) -> tuple[float, float]:
    """Return the mean and variance of what `n` normal points miss of the quadratic's mean."""
    if quadratic.tilt == 0:
        return 0.0, 0.0
    d, size = len(quadratic.slopes), min(n, _NULL_POINTS)
    clouds = null_generator(size, d).standard_normal(
        (max(4, min(_NULL_POINTS // size, 16)), d, size)
    )
    values = np.array([quadratic.at(Warped(each, np.zeros(size)).white.cloud) for each in clouds])
    missed = quadratic.mean() - tilted_row_means(values, quadratic.tilt)
    return float(missed.mean()), float(missed.var(ddof=1))


def _sparseness(pair: TwoSamples) -> FloatArray:
    """Return a smooth ln(reference / density), corrected as far as the corrections are not noise."""
    k = min(max(round(pair.n**0.25), 16), min(pair.n, pair.m) // 2)
    smooth = pair.corrections(k)
    return np.asarray(pair.surprises + (1 - 3 / max(3, k * smooth.var())) * smooth)
