"""Targets in clutter that is far from uniform, with labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from clouds import Points
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import stats

from entrospan.reference import Gaussian, GaussianMixture, Independent, Reference

Shape = Callable[[Generator, int], Points]


@dataclass(frozen=True)
class Scene:
    points: Points
    is_outlier: NDArray[np.bool_]
    background: Reference | None = None


def curve(path: Callable[[Points], list[Points]], width: float) -> Shape:
    """Points along `path`, a function on [0, 1], blurred by `width`."""
    return lambda rng, n: rng.normal(np.column_stack(path(rng.random(n))), width)


def blobs(rng: Generator, n: int) -> Points:
    return rng.normal(rng.uniform(-1.3, 1.3, (3, 2))[rng.integers(3, size=n)], 0.07)


TURN = 2 * np.pi
TARGETS: dict[str, tuple[int, Shape]] = {
    "ring": (2, curve(lambda t: [np.cos(TURN * t), np.sin(TURN * t)], 0.01)),
    "line": (2, curve(lambda t: [3 * t - 1.5, 1 - 1.6 * t], 0.01)),
    "sine": (2, curve(lambda t: [3 * t - 1.5, 0.8 * np.sin(1.5 * TURN * t)], 0.01)),
    "spiral": (
        2,
        curve(lambda t: [(0.4 + t) * f(1.5 * TURN * t) for f in (np.cos, np.sin)], 0.005),
    ),
    "helix": (3, curve(lambda t: [np.cos(2 * TURN * t), np.sin(2 * TURN * t), 2 * t - 1], 0.02)),
    "blobs": (2, blobs),
}


def clutters(d: int) -> list[tuple[Reference, Shape]]:
    """Return backgrounds in `d` dimensions, each with a way to draw from it."""
    cov = 0.5 + 0.7 * np.eye(d)
    skewed = stats.gamma(3, loc=-2.2, scale=0.7)
    centres = np.outer([-0.7, 0.7], np.ones(d))
    return [
        (Gaussian(np.zeros(d), cov), lambda rng, n: rng.multivariate_normal(np.zeros(d), cov, n)),
        (Independent([skewed] * d), lambda rng, n: skewed.rvs((n, d), random_state=rng)),
        (
            GaussianMixture([0.5, 0.5], centres, [0.64, 0.64]),
            lambda rng, n: rng.normal(centres[rng.integers(2, size=n)], 0.8),
        ),
    ]


def scenes(target: str, share: float, rng: Generator, n: int = 2000) -> list[Scene]:
    """Draw the target in each kind of clutter, which makes up `share` of the points."""
    d, shape = TARGETS[target]
    signal = round((1 - share) * n)
    return [
        Scene(np.vstack([shape(rng, signal), draw(rng, n - signal)]), np.arange(n) >= signal, law)
        for law, draw in clutters(d)
    ]
