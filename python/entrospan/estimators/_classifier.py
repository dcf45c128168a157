"""The log density ratio of two samples, from a classifier that never sees a row's own label.

A ridge logistic regression takes in blocks of features, each only if it predicts held-out labels.
The labels of each row's neighbours then add what no block has caught.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._maps.cloud import Cloud, centred
from entrospan._maps.gaps import split_at_gaps
from entrospan._maps.regression import regress
from entrospan.estimators._ranks import Ranked, additive_features, product_features, whitened

_MOST_FEATURES = 300  # in a block
_MOST_SEARCHED = 16  # principal axes
_NEIGHBOURS = (2, 6, 16)
_NEWTON_STEPS = 12

# These were chosen on the `real` and `samples` tables of bench/accuracy.py.
_SIGNIFICANT = 2.5  # standard deviations of a block's score test
_LEAST_GAIN = 5.0  # nats of held-out likelihood


@dataclass(frozen=True)
class Logistic:
    """A ridge logistic regression. `held_out` has each row's log odds had it been left out."""

    features: FloatArray
    penalties: FloatArray
    weights: FloatArray
    held_out: FloatArray
    loss: float
    freedom: float  # the effective number of parameters

    @classmethod
    def constant(cls, labels: FloatArray) -> Logistic:
        odds = special.logit(labels.mean(keepdims=True))
        held_out = odds.repeat(len(labels))
        ones = np.ones((1, len(labels)))
        return cls(ones, np.full(1, 1e-6), odds, held_out, _loss(held_out, labels) + 1, 0)

    def chances(self) -> FloatArray:
        return np.asarray(special.expit(self.weights @ self.features))

    def extended(self, block: FloatArray, labels: FloatArray) -> Logistic:
        """Return the model with more features if they help, and else this one."""
        known, residuals = self.features, labels - self.chances()
        block = whitened(block - regress(block.T, known, known).T @ known, 1e-6)
        count, information = len(block), float(residuals @ residuals)
        score = float(np.sum((block @ residuals) ** 2)) / information
        if not count or score < count + _SIGNIFICANT * math.sqrt(2 * count):
            return self
        # The score's excess over chance shows how large the weights are (empirical Bayes).
        penalties = np.r_[self.penalties, np.full(count, information * count / (score - count) / 2)]
        start = np.r_[self.weights, np.zeros(count)]
        model = self.fit(np.vstack([self.features, block]), penalties, start, labels)
        return model if model.loss < self.loss - _LEAST_GAIN else self

    @classmethod
    def fit(
        cls, features: FloatArray, penalties: FloatArray, weights: FloatArray, labels: FloatArray
    ) -> Logistic:
        def objective(weights: FloatArray) -> float:
            return _loss(weights @ features, labels) + float(penalties @ weights**2) / 2

        for _ in range(_NEWTON_STEPS):
            odds = weights @ features
            chances = special.expit(odds)
            rooted = features * np.sqrt(chances * (1 - chances))
            inverse = np.linalg.inv(rooted @ rooted.T + np.diag(penalties))
            gradient = features @ (labels - chances) - penalties * weights
            if gradient @ (step := inverse @ gradient) < 0.01:
                break
            while objective(weights + step) > objective(weights):
                step /= 2
            weights = weights + step
        # One Newton step back from the full fit leaves a row out (approximate leave-one-out).
        reach = np.einsum("ij,ij->j", inverse @ features, features)
        leverages = np.minimum(reach * chances * (1 - chances), 1 - 1e-9)
        held_out = odds - reach * (labels - chances) / (1 - leverages)
        return cls(features, penalties, weights, held_out, _loss(held_out, labels), leverages.sum())


@dataclass(frozen=True)
class DensityRatio:
    """ln(first density / second) at the rows of each sample."""

    first: FloatArray
    second: FloatArray
    by_neighbours: float  # their share of the gain in likelihood
    freedom: float


def density_ratio(
    x: FloatArray, y: FloatArray, rng: np.random.Generator, workers: int
) -> DensityRatio:
    """Estimate it from two tables of finite numbers."""
    pool = np.vstack([x, y])
    labels = (np.arange(len(pool)) < len(x)).astype(np.float64)
    ranked = Ranked.of(pool.T)
    smooth = blind = Logistic.constant(labels)
    for block in _blocks(pool, ranked.scores, workers):
        smooth = smooth.extended(block, labels)
    around = _neighbours_log_odds(ranked.jittered(rng), labels, smooth.chances(), workers)
    # A fit leaves residuals unlike their neighbours', which would give each row's own label away.
    is_alike = (centred(around) @ (labels - smooth.chances()) > 0).all()
    model = smooth.extended(around, labels) if is_alike else smooth
    first, second = np.split(model.held_out - blind.held_out, [len(x)])
    return DensityRatio(
        first, second, (smooth.loss - model.loss) / (blind.loss - model.loss + 1), model.freedom
    )


def _blocks(pool: FloatArray, scores: FloatArray, workers: int) -> Iterator[FloatArray]:
    """Yield features for changes in clusters, locations, scales, correlations and shapes."""
    d = len(scores)
    cloud = Cloud.standardised(pool)
    if 1 < len(clusters := split_at_gaps(cloud, workers)) <= _MOST_FEATURES:
        members, local = np.zeros((len(clusters), len(pool))), np.empty(scores.shape)
        for member, (rows, _) in zip(members, clusters, strict=True):
            member[rows], local[:, rows] = 1, Cloud.standardised(pool[rows]).values.clip(-4, 4)
        yield members
        yield local
        if len(clusters) * d <= _MOST_FEATURES:
            yield (members[:, np.newaxis] * local).reshape(-1, len(pool))
    yield scores
    yield np.minimum(scores**2, 9)
    if d > 1:
        radii = np.array([np.square(whitened(scores)).sum(axis=0), np.abs(scores).max(axis=0)])
        yield np.vstack([ranks := Ranked.of(radii).scores, additive_features(ranks, 4)])
    if 0 < d * (d - 1) / 2 <= _MOST_FEATURES:
        yield product_features(scores)
    if waves := min(_MOST_FEATURES // d, 8):
        yield np.vstack(
            [np.arcsinh(cloud.values.clip(-20, 20) / 3), additive_features(scores, waves)]
        )


def _neighbours_log_odds(
    points: FloatArray, labels: FloatArray, chances: FloatArray, workers: int
) -> FloatArray:
    """Return the log odds of the labels around each row, less the expected, at several scales."""
    if points.shape[1] > _MOST_SEARCHED:
        points = points @ Cloud.of(points.T).principal[1][:, -_MOST_SEARCHED:]
    ranks = np.minimum(_NEIGHBOURS, len(points) - 1)
    order, _, rows = _core.nearest_neighbours(points, ranks[-1], workers)
    found, expected = (each[order][rows].cumsum(axis=1)[:, ranks - 1] for each in (labels, chances))
    # One more neighbour, at the usual odds, keeps the logarithms finite.
    log_odds = [
        np.log((each + labels.mean()) / (ranks + 1 - each - labels.mean()))
        for each in (found, expected)
    ]
    return np.asarray((log_odds[0] - log_odds[1])[order.argsort()].T)


def _loss(odds: FloatArray, labels: FloatArray) -> float:
    return float((np.logaddexp(0, odds) - labels * odds).sum())
