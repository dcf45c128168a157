"""The densities that the estimators are measured on.

MAIN, STRESS and VARIED guided the design. UNTUNED was written beforehand, and did not.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from accuracy_densities import (
    Density,
    affine,
    bent,
    chain,
    dirichlet,
    independent,
    mixture,
    modulated,
    normal,
    rotation,
    spherical,
    student,
    with_marginals,
)
from scipy import special, stats

UNIFORM, NORMAL, TRIANGLE = stats.uniform(), stats.norm(), stats.triang(0.5)


@dataclass(frozen=True)
class Case:
    """An entropy, or a divergence from independent columns that follow `reference`."""

    density: Density
    reference: Any = None
    least_dimension: int = 1


def main(d: int) -> dict[str, Case]:
    cube, tent = independent([UNIFORM], d), independent([TRIANGLE], d)

    def two_modes(offset: float, scale: float) -> Density:
        mean = offset * rotation(d)[0]
        return mixture((0.6, normal(d, mean, scale)), (0.4, normal(d, -mean, scale)))

    return {
        "null": Case(cube, UNIFORM),
        "triangle from uniform": Case(mixture((0.7, tent), (0.3, cube)), UNIFORM),
        "uniform from triangle": Case(mixture((0.3, tent), (0.7, cube)), TRIANGLE),
        "shifted": Case(normal(d, d**-0.5), NORMAL),
        "wider": Case(normal(d, 0, 1.5), NORMAL),
        "narrower": Case(normal(d, 0, 0.5), NORMAL),
        "correlated": Case(affine(normal(d), chain(d, 0.7)), NORMAL, 2),
        "beta": Case(independent([stats.beta(2, 5)], d), UNIFORM),
        "two modes from normal": Case(two_modes(1.2, 0.5), NORMAL),
        "uniform": Case(cube),
        "normal": Case(normal(d)),
        "ill-conditioned": Case(affine(normal(d), chain(d, 0.9) * np.logspace(-1, 1, d)), None, 2),
        "exponential": Case(independent([stats.expon()], d)),
        "t": Case(student(d, 2 * d + 3)),
        "two modes": Case(two_modes(2.5, 1)),
    }


def stress(d: int) -> dict[str, Case]:
    cube, turn = independent([UNIFORM], d), rotation(d)
    clusters = normal(d), normal(d, 20 * turn[0], 0.7), normal(d, -20 * turn[-1], 1.3)
    wave = modulated(cube, lambda x: 1 + 0.9 * np.sin(4 * np.pi * x[:, :2].sum(axis=1)))
    return {
        "banana": Case(bent(normal(d), np.square), None, 2),
        "rotated cube": Case(affine(cube, turn), None, 2),
        "ball": Case(spherical(stats.powerlaw(d), d), None, 2),
        "simplex": Case(dirichlet(d, 1), None, 2),
        "log-normal": Case(independent([stats.lognorm(0.6)], d)),
        "Laplace": Case(independent([stats.laplace()], d)),
        "clusters": Case(mixture(*((1 / 3, each) for each in clusters))),
        "clump": Case(mixture((0.8, normal(d)), (0.2, normal(d, 0, 0.15))), NORMAL),
        "inner cube": Case(independent([stats.uniform(0.1, 0.7)], d), UNIFORM),
        "wave": Case(wave, UNIFORM),
    }


def varied(d: int) -> dict[str, Case]:
    cube, turn, linked = independent([UNIFORM], d), rotation(d), affine(normal(d), chain(d, 0.6))
    kinds = [stats.gamma(2), stats.beta(0.8, 0.8), stats.logistic(), stats.weibull_min(1.5)]
    needles = [affine(normal(d, 0, np.geomspace(2, 0.3, d)), each) for each in (turn, np.eye(d))]
    centres = 3 * np.random.default_rng(d).standard_normal((6, d))
    return {
        "shell": Case(spherical(stats.gamma(60, scale=0.05), d)),
        "funnel": Case(bent(normal(d), log_spread=lambda z: z / 2), None, 2),
        "sine": Case(bent(normal(d), lambda z: 3 * np.sin(2 * z)), None, 2),
        "mixed columns": Case(independent(kinds, d)),
        "sheared exponential": Case(
            affine(independent([stats.expon()], d), chain(d, 0.7)), None, 2
        ),
        "gamma copula": Case(with_marginals(linked, NORMAL, stats.gamma(2)), None, 2),
        "crossed needles": Case(mixture((0.5, needles[0]), (0.5, needles[1])), None, 2),
        "six blobs": Case(mixture(*((1 / 6, normal(d, centre, 0.6)) for centre in centres))),
        "two boxes": Case(mixture((0.5, cube), (0.5, affine(cube, 2 * turn, 4)))),
        "half-normal": Case(independent([stats.halfnorm()], d)),
        "Dirichlet": Case(dirichlet(d, 2), UNIFORM, 2),
        "t from normal": Case(student(d, 6), NORMAL),
        "cube from normal": Case(affine(cube, 3 * turn, -1.5 * turn.sum(axis=0)), NORMAL),
        "stray cluster": Case(mixture((0.9, normal(d)), (0.1, normal(d, 1.5, 0.4))), NORMAL),
    }


def untuned(d: int) -> dict[str, Case]:
    cube, turn = independent([UNIFORM], d), rotation(d)
    kinds = [stats.rayleigh(), TRIANGLE, stats.gumbel_r(), stats.semicircular(), stats.chi2(5)]
    laplace, heavy = independent([stats.laplace()], d), student(d, 3 * d + 4)
    ripple = modulated(normal(d), lambda x: 1 + 0.8 * np.sin(2 * x[:, 0]) * np.cos(x[:, -1]))
    t_copula = with_marginals(affine(student(d, 5), chain(d, 0.5)), stats.t(5), UNIFORM)
    return {
        "skew-normal": Case(affine(independent([stats.skewnorm(5)], d), turn)),
        "assorted columns": Case(independent(kinds, d)),
        "rotated Laplace": Case(affine(laplace, turn * np.linspace(1, 3, d)), None, 2),
        "hollow ball": Case(spherical(stats.uniform(1, 1), d)),
        "radial exponential": Case(spherical(stats.gamma(d), d)),
        "cubic ribbon": Case(bent(cube, lambda u: 16 * (u - 0.5) ** 3), None, 2),
        "two heavy modes": Case(mixture((0.7, heavy), (0.3, affine(heavy, turn / 2, 2)))),
        "ripple": Case(ripple),
        "t copula": Case(t_copula, UNIFORM, 2),
        "logistic from normal": Case(independent([stats.logistic(0.3, 0.6)], d), NORMAL),
        "Weibull from exponential": Case(independent([stats.weibull_min(1.6)], d), stats.expon()),
        "hot box": Case(mixture((0.75, cube), (0.25, affine(cube, np.eye(d) / 2, 0.2))), UNIFORM),
    }


PANELS = {"MAIN": main, "STRESS": stress, "VARIED": varied, "UNTUNED": untuned}


def dependences() -> dict[str, tuple[Density, float]]:
    """Pairs of scalars, each with its Shannon mutual information."""

    def gaussian(correlation: float) -> tuple[Density, float]:
        return affine(normal(2), chain(2, correlation)), -np.log1p(-(correlation**2)) / 2

    def curved(trend: Any) -> tuple[Density, float]:
        grid = np.linspace(-8, 40, 4801)
        second = NORMAL.pdf(grid[:, None] - trend(NORMAL.ppf(np.arange(0.5, 4000) / 4000))).mean(1)
        return bent(normal(2), trend), special.entr(second).sum() * 0.01 - NORMAL.entropy()

    skewed, value = gaussian(0.6)
    return {
        **{f"Gaussian, correlation {r}": gaussian(r) for r in (0, 0.3, 0.9, 0.99)},
        "log-normal, correlation 0.6": (with_marginals(skewed, NORMAL, stats.lognorm(1)), value),
        "parabola": curved(np.square),
        "sine": curved(lambda z: 3 * np.sin(2 * z)),
        "disc": (spherical(stats.powerlaw(2), 2), np.log(np.pi) - 1),
        "triangle": (dirichlet(2, 1), 1 - np.log(2)),
    }
