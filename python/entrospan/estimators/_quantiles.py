"""A smooth increasing map that sends some order statistics to given targets."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from scipy import special

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan.estimators._cloud import TINY

_LEAST_IN_PIECE = 5
_STEEPEST = 4.0


@dataclass(frozen=True)
class Knots:
    """Order statistics about evenly spaced in normal score, from the least to the greatest."""

    ranks: IndexArray
    scores: FloatArray
    counts: IndexArray  # of the points in each piece between two knots
    slopes: FloatArray  # takes a level for each piece to the rise across it


@functools.lru_cache(maxsize=64)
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


def match_quantiles(
    ordered: FloatArray, knots: Knots, targets: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Map each sorted row. Return the new values, and the log of d(old) / d(new) at each.

    That log is linear within a piece, with a slope read off the neighbouring pieces.
    """
    ends = ordered[:, knots.ranks]
    widths, steps = ends[:, 1:] - ends[:, :-1] + TINY, targets[1:] - targets[:-1]
    levels = np.log(widths / steps)
    rises = np.minimum(np.maximum(levels @ knots.slopes, -_STEEPEST), _STEEPEST) + 1e-9
    growths = np.expm1(rises)
    pieces = np.array(
        [ends[:, :-1], growths / widths, steps / rises, np.log(rises / growths) + levels]
    )
    starts, rates, scales, first_logs = pieces.repeat(knots.counts, axis=2)
    risen = np.log1p((ordered - starts) * rates)
    return targets[:-1].repeat(knots.counts) + scales * risen, first_logs + risen


def extend(others: FloatArray, ordered: FloatArray, matched: FloatArray) -> FloatArray:
    """Map other values as `ordered` went to `matched`, and ever more slowly beyond its ends.

    A sample cannot tell a light tail from a heavy one, so a far value must not count as extreme.
    """
    ends, inner = [0, -1], [_LEAST_IN_PIECE, -1 - _LEAST_IN_PIECE]
    low_slope, high_slope = (matched[ends] - matched[inner]) / (ordered[ends] - ordered[inner])
    beyond = others - others.clip(*ordered[ends])
    beyond *= np.where(beyond < 0, low_slope, high_slope)
    return np.asarray(np.interp(others, ordered, matched) + np.arcsinh(beyond))
