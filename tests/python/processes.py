"""Streams with memory, each with a variance of about 1 in every column."""

import numpy as np
from scipy import signal


def autoregressive(rng, n, coefficient=0.9, d=3):
    shocks = rng.normal(scale=np.sqrt(1 - coefficient**2), size=(n + 500, d))
    return signal.lfilter([1], [1, -coefficient], shocks, axis=0)[500:]


def daily(rng, n):
    angles = 2 * np.pi * np.arange(n)[:, None] / 300 + rng.uniform(0, 7, 3)
    return 1.2 * np.sin(angles) + 0.5 * autoregressive(rng, n, 0.5)


PROCESSES = {
    "autoregressive": autoregressive,
    "mixed": lambda rng, n: autoregressive(rng, n, 0.8) @ [[1, 0.7, 0], [0, 0.7, 0.5], [0, 0, 0.9]],
    "daily": daily,
    "rounded": lambda rng, n: autoregressive(rng, n, 0.95).round(),
    "random walk": lambda rng, n: rng.normal(size=(n, 3)).cumsum(axis=0) / 40,
    "heavy tails": lambda rng, n: signal.lfilter([1], [1, -0.7], rng.standard_t(3, (n, 3)), axis=0),
    "a sawtooth": lambda rng, n: np.column_stack([np.arange(n) % 70, daily(rng, n)[:, :2]]),
    "with gaps": lambda rng, n: np.where(rng.random((n, 3)) < 0.1, np.nan, autoregressive(rng, n)),
}
