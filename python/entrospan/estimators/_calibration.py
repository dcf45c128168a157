"""What the tree reads on samples whose density is known."""

from __future__ import annotations

import numpy as np

_POINTS_SIMULATED = 2**16


def replicates(n: int) -> int:
    """Return how many samples of `n` points to simulate."""
    return min(max(_POINTS_SIMULATED // n, 2), 48)


def null_generator(n: int, d: int) -> np.random.Generator:
    """Return a fixed stream, so that calibrations can be shared between calls."""
    return np.random.default_rng(np.random.SeedSequence([n, d], spawn_key=[0x5EED]))
