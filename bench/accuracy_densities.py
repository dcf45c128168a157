"""Densities that can be sampled and evaluated, ways to combine them, and their true entropies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Density:
    sample: Callable[[np.random.Generator, int], Array]
    log_pdf: Callable[[Array], Array]


def independent(marginals: Sequence[Any], d: int) -> Density:
    """Give the d columns the SciPy `marginals` in turn."""
    columns = [marginals[j % len(marginals)] for j in range(d)]
    return Density(
        lambda rng, n: np.column_stack([each.rvs(n, random_state=rng) for each in columns]),
        lambda x: sum(each.logpdf(column) for each, column in zip(columns, x.T, strict=True)),
    )


def normal(d: int, mean: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Density:
    standard = Density(
        lambda rng, n: rng.standard_normal((n, d)),
        lambda x: -(x * x).sum(axis=1) / 2 - d / 2 * np.log(2 * np.pi),
    )
    return affine(standard, np.eye(d) * scale, mean)


def student(d: int, df: float) -> Density:
    law = stats.multivariate_t(np.zeros(d), df=df)
    return Density(lambda rng, n: law.rvs(n, random_state=rng).reshape(n, d), law.logpdf)


def spherical(radius: Any, d: int) -> Density:
    """Send a SciPy `radius` in a uniform direction."""
    log_area = np.log(2) + d / 2 * np.log(np.pi) - special.gammaln(d / 2)

    def sample(rng: np.random.Generator, n: int) -> Array:
        z = rng.standard_normal((n, d))
        return z * (radius.rvs(n, random_state=rng) / np.linalg.norm(z, axis=1))[:, None]

    def log_pdf(x: Array) -> Array:
        r = np.linalg.norm(x, axis=1)
        return radius.logpdf(r) - log_area - (d - 1) * np.log(r)

    return Density(sample, log_pdf)


def dirichlet(d: int, shape: float) -> Density:
    def log_pdf(x: Array) -> Array:
        shares = np.column_stack([x, 1 - x.sum(axis=1)])
        return special.gammaln((d + 1) * shape) + stats.gamma.logpdf(shares, shape).sum(axis=1) + 1

    return Density(lambda rng, n: rng.dirichlet([shape] * (d + 1), n)[:, :d], log_pdf)


def modulated(base: Density, factor: Callable[[Array], Array]) -> Density:
    """Multiply `base` by a `factor` in [0, 2] whose mean is 1."""

    def sample(rng: np.random.Generator, n: int) -> Array:
        x = base.sample(rng, 3 * n + 100)
        return x[2 * rng.random(len(x)) < factor(x)][:n]

    return Density(sample, lambda x: base.log_pdf(x) + np.log(factor(x)))


def mixture(*parts: tuple[float, Density]) -> Density:
    def sample(rng: np.random.Generator, n: int) -> Array:
        counts = rng.multinomial(n, [share for share, _ in parts])
        drawn = [part.sample(rng, k) for (_, part), k in zip(parts, counts, strict=True) if k]
        return rng.permutation(np.vstack(drawn))

    return Density(
        sample,
        lambda x: np.logaddexp.reduce([np.log(share) + part.log_pdf(x) for share, part in parts]),
    )


def mapped(
    base: Density, forward: Callable[[Array], Array], back: Callable[[Array], tuple[Array, Any]]
) -> Density:
    """Push `base` through `forward`; `back` inverts it and gives its own log Jacobian."""

    def log_pdf(x: Array) -> Array:
        z, log_jacobian = back(x)
        return base.log_pdf(z) + log_jacobian

    return Density(lambda rng, n: forward(base.sample(rng, n)), log_pdf)


def affine(base: Density, matrix: Array, shift: ArrayLike = 0.0) -> Density:
    inverse, log_det = np.linalg.inv(matrix), np.linalg.slogdet(matrix)[1]
    return mapped(base, lambda z: z @ matrix + shift, lambda x: ((x - shift) @ inverse, -log_det))


def bent(
    base: Density,
    trend: Callable[[Array], Any] = np.zeros_like,
    log_spread: Callable[[Array], Any] = np.zeros_like,
) -> Density:
    """Give the last column a trend and a spread that depend on the first."""

    def forward(z: Array) -> Array:
        return np.column_stack([z[:, :-1], trend(z[:, 0]) + z[:, -1] * np.exp(log_spread(z[:, 0]))])

    def back(x: Array) -> tuple[Array, Array]:
        shrink = -log_spread(x[:, 0])
        return np.column_stack([x[:, :-1], (x[:, -1] - trend(x[:, 0])) * np.exp(shrink)]), shrink

    return mapped(base, forward, back)


def with_marginals(base: Density, old: Any, new: Any) -> Density:
    """Keep the copula of `base`, whose columns follow `old`, and make them follow `new`."""

    def back(x: Array) -> tuple[Array, Array]:
        z = np.where(x > new.median(), old.isf(new.sf(x)), old.ppf(new.cdf(x)))
        return z, (new.logpdf(x) - old.logpdf(z)).sum(axis=1)

    return mapped(base, lambda z: new.ppf(old.cdf(z)), back)


def rotation(d: int) -> Array:
    return stats.ortho_group.rvs(d, random_state=d) if d > 1 else np.eye(1)


def chain(d: int, correlation: float) -> Array:
    """Return the matrix that correlates columns i and j by correlation ** |i - j|."""
    return np.linalg.cholesky(correlation ** np.abs(np.subtract.outer(range(d), range(d)))).T


def true_values(
    density: Density, reference: Density | None, orders: Sequence[float], n: int = 2**19
) -> Array:
    """Integrate the entropy, or the divergence from `reference`, by importance sampling."""
    rng = np.random.default_rng(0)
    x = density.sample(rng, n)
    log_f = log_proposal = density.log_pdf(x)
    surprises = (reference.log_pdf(x) if reference else 0) - log_f
    shannon = surprises.mean()
    if reference is None and np.ptp(log_f) > 1e-9:
        # Low orders weigh tails that the density itself seldom visits.
        eye, centre = np.eye(x.shape[1]), x.mean(axis=0)
        wider = [affine(density, s * eye, (1 - s) * centre) for s in (1, 1.3, 1.8, 3)]
        proposal = mixture(*((0.25, each) for each in wider))
        x = proposal.sample(rng, n)
        with np.errstate(all="ignore"):
            log_f = np.nan_to_num(density.log_pdf(x), nan=-np.inf)
            terms = np.nan_to_num([each.log_pdf(x) for each in wider], nan=-np.inf)
        log_proposal = special.logsumexp(terms, axis=0) - np.log(4)
    log_g = reference.log_pdf(x) if reference else 0
    values = [
        shannon
        if a == 1
        else (special.logsumexp(a * log_f + (1 - a) * log_g - log_proposal) - np.log(n)) / (1 - a)
        for a in orders
    ]
    return np.array(values) * (-1 if reference else 1)
