"""The kinds of data on which trees are timed. Each function draws n points in d dimensions."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Points = NDArray[np.float64]


def uniform(rng: Generator, n: int, d: int) -> Points:
    return rng.random((n, d))


def gaussian(rng: Generator, n: int, d: int) -> Points:
    return rng.standard_normal((n, d))


def heavy_tailed(rng: Generator, n: int, d: int) -> Points:
    return rng.standard_cauchy((n, d))


def clustered(rng: Generator, n: int, d: int) -> Points:
    """Twenty Gaussian blobs of unequal widths, some of which overlap in few dimensions."""
    blob = rng.integers(20, size=n)
    widths = rng.uniform(0.005, 0.05, (20, 1))
    return rng.random((20, d))[blob] + widths[blob] * rng.standard_normal((n, d))


def manifold(rng: Generator, n: int, d: int) -> Points:
    """A curved sheet of up to three dimensions, with a little noise."""
    latent = rng.random((n, min(3, max(1, d // 2))))
    waves = np.sin(latent @ rng.normal(0, 3, (latent.shape[1], d)) + rng.uniform(0, 7, d))
    return waves + 1e-3 * rng.standard_normal((n, d))


def lattice(rng: Generator, n: int, d: int) -> Points:
    """The first n sites of a cubic grid, shuffled."""
    side = max(2, int(np.ceil(n ** (1 / d))))
    return (rng.permutation(n)[:, None] // side ** np.arange(d) % side).astype(float)


def duplicated(rng: Generator, n: int, d: int) -> Points:
    """About ten copies of each point."""
    return rng.standard_normal((n // 10, d))[rng.integers(n // 10, size=n)]


def photograph(rng: Generator, n: int, d: int) -> Points:
    """Runs of d colour values from scikit-learn's china.jpg (by danielbuechele, CC BY 2.0)."""
    from sklearn.datasets import load_sample_image

    values = load_sample_image("china.jpg").ravel().astype(float)
    starts = 3 * rng.choice((len(values) - d) // 3, n, replace=False)
    return values[starts[:, None] + np.arange(d)]


KINDS: dict[str, Callable[[Generator, int, int], Points]] = {
    draw.__name__.replace("_", "-"): draw
    for draw in (
        uniform,
        gaussian,
        heavy_tailed,
        clustered,
        manifold,
        lattice,
        duplicated,
        photograph,
    )
}
