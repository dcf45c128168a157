"""Quantile maps, which give each column or the radius the distribution of a Gaussian's."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._maps.cloud import PENALTY, TINY, Cloud, log_deviations

_LEAST_IN_PIECE = 5
_STEEPEST = 4.0  # the most that a log slope changes across one piece
_FINE_FROM = 512  # points


class Knots(NamedTuple):
    """Order statistics about evenly spaced in normal score, from the least to the greatest."""

    ranks: IndexArray
    scores: FloatArray
    counts: IndexArray  # of the points in each piece between two knots
    differences: FloatArray  # takes a level for each piece to the change across it


@functools.lru_cache(maxsize=256)
def knots_for(n: int, fineness: int) -> Knots:
    """Return knots for `n` >= 32 points."""
    end = -special.ndtri(0.5 / n)
    even = np.linspace(-end, end, 1 + round(2.5 * fineness * n**0.2))
    chosen = [0]
    for rank in np.rint(special.ndtr(even) * n - 0.5).astype(np.int64):
        if min(rank - chosen[-1], n - 1 - rank) >= _LEAST_IN_PIECE:
            chosen.append(rank)
    ranks = np.array([*chosen, n - 1])
    scores = special.ndtri((ranks + 0.5) / n)
    counts = np.diff([*chosen, n])
    slopes = np.gradient(np.eye(len(counts)), (scores[1:] + scores[:-1]) / 2, axis=1)
    return Knots(ranks, scores, counts, slopes * np.diff(scores))


@dataclass(frozen=True)
class QuantileMap:
    """Sends the `knots` of some `columns` to given targets, by a logarithm within each piece.

    Beyond the knots it grows ever more slowly: a sample cannot tell a light tail from a heavy one,
    so a far value must not count as extreme.
    """

    columns: IndexArray
    knots: FloatArray
    pieces: FloatArray  # (5, columns, pieces): the arguments of `_logarithm`

    @classmethod
    def fit(cls, ordered: FloatArray, knots: Knots, targets: FloatArray) -> QuantileMap:
        """Fit sorted columns. A piece takes its curvature from the slopes of those beside it."""
        ends = ordered[:, knots.ranks]
        widths, steps = ends[:, 1:] - ends[:, :-1] + TINY, targets[1:] - targets[:-1]
        levels = np.log(widths / steps)
        bends = np.minimum(np.maximum(levels @ knots.differences, -_STEEPEST), _STEEPEST) + 1e-9
        growths = np.expm1(bends)
        first_slopes = np.log(growths / bends) - levels
        pieces = (
            ends[:, :-1],
            growths / widths,
            steps / bends,
            first_slopes,
            0 * bends + targets[:-1],
        )
        return cls(np.arange(len(ends)), ends, np.array(pieces))

    def only(self, columns: IndexArray) -> QuantileMap:
        return QuantileMap(columns, self.knots[columns], self.pieces[:, columns])

    def __call__(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        mapped, total = values.copy(), np.zeros(values.shape[1])
        for j, knots, pieces in zip(
            self.columns, self.knots, self.pieces.swapaxes(0, 1), strict=True
        ):
            inside = values[j].clip(knots[0], knots[-1])
            own = pieces.take(knots[1:-1].searchsorted(inside, side="right"), axis=1)
            mapped[j], log_slopes = _logarithm(inside, *own)
            if len(far := np.flatnonzero(inside != values[j])):
                beyond = (values[j, far] - inside[far]) * np.exp(np.minimum(log_slopes[far], 200))
                mapped[j, far] += np.arcsinh(beyond)
                log_slopes[far] -= np.log(np.hypot(1, beyond))
            total += log_slopes
        return mapped, total


def _logarithm(
    values: FloatArray,
    starts: FloatArray,
    rates: FloatArray,
    scales: FloatArray,
    first_log_slopes: FloatArray,
    targets: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    risen = np.log1p((values - starts) * rates)
    return targets + scales * risen, first_log_slopes - risen


@dataclass(frozen=True)
class RadialMap:
    """Moves each point along its ray from the origin."""

    of_log_radius: QuantileMap

    def __call__(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        old = _log_radii(values)
        new, log_slopes = self.of_log_radius(old)
        return values * np.exp(new - old), log_slopes + len(values) * (new - old)[0]


def map_columns(cloud: Cloud) -> Cloud:
    """Give each column a normal distribution, unless it seems to have one."""
    n = cloud.size
    ordered = np.sort(cloud.values)
    costs, trials = [n * log_deviations(ordered)], []
    for fineness in (1, 3) if n >= _FINE_FROM else (1,):
        knots = knots_for(n, fineness)
        trials.append(QuantileMap.fit(ordered, knots, knots.scores))
        values, log_slopes = _logarithm(ordered, *trials[-1].pieces.repeat(knots.counts, axis=2))
        penalty = PENALTY * (len(knots.ranks) - 2)
        costs.append(n * log_deviations(values) - log_slopes.sum(axis=1) + penalty)
        if (costs[-1] >= costs[0]).all():
            break
    best = np.argmin(costs, axis=0)
    for choice, trial in enumerate(trials, 1):
        if len(columns := np.flatnonzero(best == choice)):
            cloud = cloud.through(trial.only(columns), len(columns) * (trial.knots.shape[1] - 2))
    return cloud


def map_radius(cloud: Cloud) -> Cloud:
    """Give the distances from the centre the distribution of a Gaussian's."""
    white, knots = cloud.white, knots_for(cloud.size, 1)
    targets = np.log(special.chdtri(len(white.values), special.ndtr(-knots.scores))) / 2
    fitted = QuantileMap.fit(np.sort(_log_radii(white.values)), knots, targets)
    return white.through(RadialMap(fitted), len(knots.ranks) - 1)


def _log_radii(values: FloatArray) -> FloatArray:
    return np.asarray(np.log(np.einsum("ij,ij->j", values, values) + TINY)[np.newaxis] / 2)
