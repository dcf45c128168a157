"""An estimator's checked options, and the route that they choose for a clean sample."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from entrospan._data.arrays import FloatArray
from entrospan._data.options import (
    Seed,
    as_written,
    checked_seed,
    child_generator,
    number_in,
    one_of,
    worker_count,
)
from entrospan.estimators._auto import auto_entropy
from entrospan.estimators._cloud import Warped, bounded
from entrospan.estimators._estimate import Estimate, Figure
from entrospan.estimators._learned import LearnedDensity, entropy_against
from entrospan.estimators._means import tilt_of
from entrospan.estimators._paper import paper_entropy
from entrospan.estimators._sample import least_points, require_enough, standardise
from entrospan.estimators._saturation import is_unmoved, refuse_saturated, to_cube
from entrospan.estimators._wild import tame_rows


class Request:
    def __init__(
        self, order: ArrayLike, trim: float, method: str, rng: Seed, workers: int | None
    ) -> None:
        given = np.asarray(order, dtype=object)
        if given.ndim > 1 or given.size == 0:
            raise ValueError(f"order must be a number or a list of them, got shape {given.shape}")
        self.orders = [number_in("order", each, 0, 1, "(]") for each in given.flat]
        self.workers = worker_count(workers)
        self._is_scalar = given.ndim == 0
        self._trim = number_in("trim", trim, 0, 1, "[)")
        self.by_paper = one_of("method", method, ("auto", "paper")) == "paper"
        self._rng = checked_seed(rng)

    @cached_property
    def _generator(self) -> np.random.Generator:
        return child_generator(self._rng)

    def draw(self, shape: int | tuple[int, ...]) -> FloatArray:
        return self._generator.random(shape)

    def entropy(self, points: FloatArray) -> list[Figure]:
        kept = self._kept(points)
        if self.by_paper:
            return paper_entropy(points, self.orders, kept, self.workers)
        start = standardise(self._tamed(points, kept, are_scores=False))
        return auto_entropy(start, self.orders, kept, self.draw, self.workers)

    def divergence(self, scores: FloatArray, saturated: NDArray[np.bool_]) -> list[Figure]:
        """Take normal scores, which are infinite outside the support, and their unreliable rows.

        Both kinds are trimmed first. Unreliable rows that remain count as outside the support, if
        that cannot change the answer.
        """
        wanted = self._kept(scores)
        if np.isfinite(scores).all() and not saturated.any():
            return self._divergence_inside(scores, wanted)
        is_inside = np.isfinite(scores).all(axis=1)
        reliable = scores[is_inside & ~saturated]
        inside, lost = int(is_inside.sum()), int(saturated.sum())
        if lost == 0 or len(reliable) >= wanted:
            return self._divergence_inside(reliable, wanted)
        if len(reliable) < least_points(scores.shape[1]):
            refuse_saturated(lost, len(scores))
        figures = self._divergence_inside(reliable, wanted)
        share = (min(inside, wanted) - len(reliable)) / wanted
        for figure, order in zip(figures, self.orders, strict=True):
            is_truly_infinite = tilt_of(order) == 0 and inside < wanted
            if not (is_truly_infinite or is_unmoved(figure, order, share, scores.shape[1])):
                refuse_saturated(lost, len(scores))
        return figures

    def _divergence_inside(self, scores: FloatArray, wanted: int) -> list[Figure]:
        kept = min(wanted, len(scores))
        if kept == 0 or (kept < wanted and not any(map(tilt_of, self.orders))):
            return [Figure(math.inf, 0.0)] * len(self.orders)
        require_enough(kept, scores.shape[1], "x", " inside the reference's support")
        if self.by_paper:
            on_cube = paper_entropy(to_cube(scores), self.orders, kept, self.workers)
            entropies = [figure._replace(bounded=True) for figure in on_cube]
        else:
            start = Warped.against_normal(bounded(self._tamed(scores, kept, are_scores=True).T))
            entropies = auto_entropy(start, self.orders, kept, self.draw, self.workers)
        return self._as_divergences(entropies, kept, wanted)

    def divergence_from_sample(self, points: FloatArray, reference: FloatArray) -> list[Figure]:
        kept = self._kept(points)
        density = LearnedDensity(reference, self.orders, self.draw, self.workers)
        scores = bounded(density.white.apply(points.T))
        scores = bounded(self._tamed(scores.T, kept, are_scores=True).T)
        entropies = entropy_against(density, scores, self.orders, kept, self.draw, self.workers)
        return self._as_divergences(entropies, kept, kept)

    def collect(self, figures: Sequence[Figure]) -> Estimate:
        """Gather one figure for each order into the result."""
        if self._is_scalar:
            value, error, is_bounded = figures[0]
            return Estimate(float(value), float(error), self.orders[0], bool(is_bounded))
        values, errors, flags = map(np.array, zip(*figures, strict=True))
        return Estimate(values, errors, np.array(self.orders), flags)

    def _kept(self, points: FloatArray) -> int:
        kept = round((1 - self._trim) * len(points))
        require_enough(kept, points.shape[1], "x", f" left by trim={as_written(self._trim)}")
        return kept

    def _tamed(self, points: FloatArray, kept: int, are_scores: bool) -> FloatArray:
        if kept == len(points):
            return points
        return points[tame_rows(points, kept, self.workers, are_scores)]

    def _as_divergences(self, entropies: Sequence[Figure], inside: int, n: int) -> list[Figure]:
        """Negate entropies relative to a reference whose support holds `inside` of `n` points."""
        figures = []
        for (value, error, is_bounded), order in zip(entropies, self.orders, strict=True):
            if inside == n:
                figures.append(Figure(-value, error, is_bounded))
            elif tilt := tilt_of(order):
                share_error = order / tilt * math.sqrt(1 / inside - 1 / n)
                value += order / tilt * math.log(inside / n)
                figures.append(Figure(-value, math.hypot(error, share_error), is_bounded))
            else:
                figures.append(Figure(math.inf, 0.0))
        return figures
