"""Streams of three columns with memory. All but the random walk have a variance of about 1."""

from collections.abc import Callable
from functools import partial

import numpy as np
from clouds import Points
from numpy.random import Generator
from scipy import signal

Process = Callable[[Generator, int], Points]

_BURN_IN = 3000


def autoregressive(rng: Generator, n: int, coefficient: float, d: int = 3) -> Points:
    shocks = rng.normal(scale=np.sqrt(1 - coefficient**2), size=(_BURN_IN + n, d))
    return signal.lfilter([1], [1, -coefficient], shocks, axis=0)[_BURN_IN:]


def coupled(rng: Generator, n: int) -> Points:
    """Each sensor reads a blend of a slow, a quick and an alternating source."""
    sources = np.hstack([autoregressive(rng, n, each, 1) for each in (0.96, 0.5, -0.4)])
    return sources @ np.array([[0.8, 0.6, 0], [0.6, -0.6, 0.5], [0, 0.5, 0.85]])


def daily_cycle(rng: Generator, n: int) -> Points:
    angles = 2 * np.pi * np.arange(n)[:, None] / 288 + rng.uniform(0, 2 * np.pi, 3)
    return 1.2 * np.sin(angles) + 0.5 * autoregressive(rng, n, 0.5)


def regimes(rng: Generator, n: int) -> Points:
    """The machine switches between two operating points, about every 200 rows."""
    is_high = np.logical_xor.accumulate(rng.random(n) < 0.005)[:, None]
    return np.where(is_high, rng.normal(0.7, 0.85, (n, 3)), rng.normal(-0.7, 0.55, (n, 3)))


def garch(rng: Generator, n: int) -> Points:
    x, variance = rng.normal(size=(n, 3)), np.ones(3)
    for row in x:
        row *= np.sqrt(variance)
        variance = 0.05 + 0.1 * row**2 + 0.85 * variance
    return x


def slow_drift(rng: Generator, n: int) -> Points:
    return 0.95 * rng.normal(size=(n, 3)) + 0.3 * autoregressive(rng, n, 0.998)


PROCESSES: dict[str, Process] = {
    "independent": partial(autoregressive, coefficient=0),
    **{f"AR {each}": partial(autoregressive, coefficient=each) for each in (0.5, 0.9, 0.99)},
    "coupled": coupled,
    "rounded to 0.5": lambda rng, n: (2 * autoregressive(rng, n, 0.95)).round() / 2,
    "daily cycle": daily_cycle,
    "two regimes": regimes,
    "random walk": lambda rng, n: rng.normal(size=(n, 3)).cumsum(axis=0) / 30,
    "GARCH": garch,
    "log-normal AR": lambda rng, n: np.exp(0.7 * autoregressive(rng, n, 0.9)),
    "noise on a slow drift": slow_drift,
}
