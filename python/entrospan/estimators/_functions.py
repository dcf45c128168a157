"""The public estimators: they check their arguments, prepare the sample and pick the method."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from entrospan._rounding import Resolution
from entrospan._validation import (
    FloatArray,
    Seed,
    as_points,
    column_names,
    number_in,
    one_of,
    worker_count,
)
from entrospan.estimators._estimate import Estimate, Figure, collect
from entrospan.estimators._means import tilt_of
from entrospan.estimators._paper import paper_entropy
from entrospan.estimators._sample import clean, require_enough, require_full_rank
from entrospan.reference import as_reference

Method = Literal["auto", "paper"]
_METHODS = ("auto", "paper")


def renyi_entropy(
    x: ArrayLike,
    *,
    order: ArrayLike = 0.5,
    trim: float = 0.0,
    method: Method = "auto",
    resolution: Resolution = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi entropy of the density that the points were drawn from."""
    orders, scalar = _as_orders(order)
    trim, threads = number_in("trim", trim, 0, 1, "[)"), worker_count(workers)
    one_of("method", method, _METHODS)
    labels = column_names(x)
    sample = clean(as_points(x), resolution, "x", labels)
    require_full_rank(sample.points, "x", labels)
    points = sample.continuous(rng)
    return collect(paper_entropy(points, orders, _kept(points, trim), threads), orders, scalar)


def renyi_divergence(
    x: ArrayLike,
    reference: Any,
    *,
    order: ArrayLike = 0.5,
    trim: float = 0.0,
    method: Method = "auto",
    resolution: Resolution = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi divergence of the points' density from a reference."""
    orders, scalar = _as_orders(order)
    trim, threads = number_in("trim", trim, 0, 1, "[)"), worker_count(workers)
    one_of("method", method, _METHODS)
    reference = as_reference(reference)
    labels = reference.columns or column_names(x)
    sample = clean(reference.read(x), resolution, "x", labels)
    require_full_rank(sample.points, "x", labels)
    if sample.steps.any():
        scores = reference.spread_scores(sample.points, sample.steps, sample.offsets(rng))
    else:
        scores = reference.unchecked_scores(sample.points)
    inside = scores[np.isfinite(scores).all(axis=1)]
    cube = special.ndtr(inside)
    if np.abs(inside).max() > 8.3:
        raise ValueError("the reference's transform has saturated: x lies too far from it")
    figures = paper_entropy(cube, orders, _kept(cube, trim), threads)
    return collect(_as_divergences(figures, orders, len(inside), len(scores)), orders, scalar)


def _as_orders(order: ArrayLike) -> tuple[list[float], bool]:
    """Return the orders, and whether a single number was given."""
    orders = np.asarray(order, dtype=object)
    if orders.ndim > 1 or orders.size == 0:
        raise ValueError(f"order must be a number or a list of them, got shape {orders.shape}")
    return [number_in("order", each, 0, 1, "(]") for each in orders.flat], orders.ndim == 0


def _kept(points: FloatArray, trim: float) -> int:
    kept = round((1 - trim) * len(points))
    require_enough(kept, points.shape[1], "x", f" left by trim={trim:g}")
    return kept


def _as_divergences(
    entropies: Sequence[Figure], orders: Sequence[float], inside: int, n: int
) -> list[Figure]:
    """Negate the entropies relative to a reference whose support holds `inside` of `n` points."""
    figures = []
    for (value, error, bounded), order in zip(entropies, orders, strict=True):
        if inside == n:
            figures.append(Figure(-value, error, bounded))
        elif tilt := tilt_of(order):
            share_error = order / tilt * math.sqrt(1 / inside - 1 / n)
            value += order / tilt * math.log(inside / n)
            figures.append(Figure(-value, math.hypot(error, share_error), bounded))
        else:
            figures.append(Figure(math.inf, 0.0))
    return figures
