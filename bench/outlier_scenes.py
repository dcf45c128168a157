"""Labelled scenes: targets in known clutter, blobs in noise, tables, and clean populations."""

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


def _in_ball(rng: Generator, n: int, d: int) -> Points:
    directions = rng.normal(size=(n, d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return 0.5 + 0.7 * directions * rng.random((n, 1)) ** (1 / d)


def _with_a_streak(rng: Generator, n: int, d: int) -> Points:
    noise = rng.random((n, d))
    noise[::3, 1] = rng.normal(0.5 + 0.4 * np.sin(TURN * noise[::3, 0]), 0.01)
    return noise


# Each fills about the unit cube.
NOISES: dict[str, Callable[[Generator, int, int], Points]] = {
    "even": lambda rng, n, d: rng.random((n, d)),
    "ramp": lambda rng, n, d: rng.random((n, d)) ** np.r_[0.5, np.ones(d - 1)],
    "bell": lambda rng, n, d: rng.normal(0.5, 0.3, (n, d)),
    "ball": _in_ball,
    "streak": _with_a_streak,
}


def blobs_in_noise(rng: Generator, share: float, noise: str = "even") -> Scene:
    """One to eight blobs of unequal size, width and shape, in 2 to 8 columns."""
    n, d = rng.choice([500, 1000, 2000, 4000]), rng.choice([2, 2, 2, 3, 3, 5, 8])
    sizes = rng.multinomial(round((1 - share) * n), rng.dirichlet(np.full(rng.integers(1, 9), 5)))
    parts = []
    for size in sizes:
        axes = stats.ortho_group.rvs(d, random_state=rng) * rng.uniform(0.6, 1.2, (d, 1))
        width = 0.3 * 5 ** rng.random()
        parts.append(rng.uniform(-10, 10, d) + width * rng.normal(size=(size, d)) @ axes)
    signal = np.vstack(parts)
    margin = rng.choice([0, 0.1, 0.3, 1]) * np.ptp(signal, axis=0)
    low, high = signal.min(axis=0) - margin, signal.max(axis=0) + margin
    return _joined(signal, low + (high - low) * NOISES[noise](rng, n - len(signal), d))


def noisy_scan(rng: Generator, scan: Points, share: float, scatter: float | None) -> Scene:
    """Add noise that fills the scan's box, or lies `scatter` of its diagonal off its surfaces."""
    count = round(len(scan) * share / (1 - share))
    if scatter is None:
        return _joined(scan, rng.uniform(scan.min(axis=0), scan.max(axis=0), (count, 3)))
    diagonal = np.linalg.norm(np.ptp(scan, axis=0))
    return _joined(scan, rng.normal(rng.choice(scan, count), scatter * diagonal))


def far_group(rng: Generator) -> Scene:
    """A tight group of 5%, 10 standard deviations from the rest, in 5 columns."""
    return _joined(rng.normal(size=(1900, 5)), rng.normal(10 / np.sqrt(5), 0.2, (100, 5)))


def broken_relation(rng: Generator) -> Scene:
    """Four loads drive 24 readings. In 1% of the rows one is off by ten times its noise."""
    x = rng.normal(rng.normal(size=(3000, 4)) @ rng.normal(size=(4, 24)), 0.1)
    x[np.arange(-30, 0), rng.integers(24, size=30)] += rng.choice([-1, 1], 30)
    return _joined(x[:-30], x[-30:])


def populations(rng: Generator, n: int, d: int) -> dict[str, Points]:
    """Clean data, by what makes it awkward."""
    normal, even, waits = rng.normal(size=(n, d)), rng.random((n, d)), rng.exponential(size=(n, d))
    is_set = rng.random((n, d)) < rng.uniform(0.03, 0.6, d)
    widths = np.array([1, 2.5, 0.5])[np.arange(n) % 3, np.newaxis]
    return {
        "Gaussian": normal,
        "uniform": even,
        "U-shaped": rng.beta(0.5, 0.5, (n, d)),
        "Student's t, 3": rng.standard_t(3, (n, d)),
        "Cauchy": rng.standard_cauchy((n, d)),
        "log-normal": np.exp(normal),
        "Gaussian, clipped": normal.clip(-rng.uniform(0, 2, d), rng.uniform(1, 2, d)),
        "exponential, clipped": waits.clip(0, rng.uniform(1, 3)),
        "mostly zeros": waits * is_set,
        "uniform, mostly zeros": even * is_set,
        "one column mostly zeros": np.column_stack([normal, waits[:, 0] * is_set[:, 0]]),
        "flags": np.column_stack([normal, is_set]),
        "counts": rng.poisson(rng.uniform(0.3, 8, d), (n, d)).astype(float),
        "rounded": np.round(normal * rng.uniform(1, 5, d)),
        "unequal blobs": widths * normal + rng.uniform(-10, 10, (3, d))[np.arange(n) % 3],
    }


def _joined(normal: Points, outliers: Points) -> Scene:
    points = np.vstack([normal, outliers])
    return Scene(points, np.arange(len(points)) >= len(normal))
