"""An estimator's checked options, and the steps that end every estimate."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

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
from entrospan.estimators._rows import Rows
from entrospan.estimators._sample import require_enough
from entrospan.estimators._uncertainty import Estimate

_GAP = 0.6  # a 95% interval then reaches just across a gap


class Request:
    def __init__(
        self,
        order: ArrayLike,
        rng: Seed,
        workers: int | None,
        trim: float = 0,
        method: str = "auto",
    ) -> None:
        given = np.asarray(order, dtype=object)
        if given.ndim > 1 or given.size == 0:
            raise ValueError(f"order must be a number or a list of them, got shape {given.shape}")
        self.orders = [number_in("order", each, 0, 1, "(]") for each in given.flat]
        self.workers = worker_count(workers)
        self._is_scalar = given.ndim == 0
        self._trim = number_in("trim", trim, 0, 1, "[)")
        self.by_paper = one_of("method", method, ("auto", "paper")) == "paper"
        self._seed = checked_seed(rng)

    @cached_property
    def rng(self) -> np.random.Generator:
        return child_generator(self._seed)

    def with_order(self, order: float) -> Request:
        """Return the same request with one more order, at the end."""
        other = copy.copy(self)
        other.orders = [*self.orders, order]
        return other

    def kept(self, points: FloatArray) -> int:
        """Return how many of the points are left after trimming."""
        kept = round((1 - self._trim) * len(points))
        require_enough(kept, points.shape[1], "x", f" left by trim={as_written(self._trim)}")
        return kept

    def run(
        self, estimator: Callable[..., list[Estimate]], *samples: Rows, least: float = 0
    ) -> Estimate:
        """Call `estimator` on the samples' points, and gather its estimate for each order.

        The truth is never below `least`, so an estimate that is has an error of at least that much.
        """
        estimates = estimator(*(each.points for each in samples))
        if any(each.memory > 1 for each in samples):
            estimates = _allowing_for_memory(estimates, estimator, samples)
        values, errors, orders, flags = map(np.array, zip(*map(astuple, estimates), strict=True))
        errors = np.maximum(errors, (least - values) * _GAP)
        if self._is_scalar:
            return Estimate(float(values[0]), float(errors[0]), self.orders[0], bool(flags[0]))
        return Estimate(values, errors, orders, flags)


def _allowing_for_memory(
    estimates: list[Estimate], estimator: Callable[..., list[Estimate]], samples: Sequence[Rows]
) -> list[Estimate]:
    """Widen the intervals to reach what rows far apart in time give.

    Memory does more than add noise: neighbours in time pass for structure in space.
    """
    spaced = [each.spaced() for each in samples]
    try:
        checks = estimator(*(each.points for each in spaced))
    except ValueError:  # so few rows can look like atoms, or leave too little after trimming
        checks, spaced = estimates, list(samples)
    factor = math.sqrt(max(each.memory for each in spaced))
    widened = []
    for each, check in zip(estimates, checks, strict=True):
        gap = each.value - check.value if math.isfinite(each.value + check.value) else 0
        error = max(math.hypot(factor * check.standard_error, _GAP * gap), each.standard_error)
        widened.append(replace(each, standard_error=error))
    return widened
