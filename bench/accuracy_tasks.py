"""Tasks with known answers on data that is not smooth: fine structure, labels, ties and memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from accuracy_densities import (
    Array,
    Density,
    affine,
    independent,
    mixture,
    normal,
    rotation,
    student,
    true_values,
)
from scipy import signal, special, stats

import entrospan as es

ORDERS = (1.0, 0.5)
Random = np.random.Generator


@dataclass(frozen=True)
class Task:
    """`draw` gives the estimator's arguments, and `truth` its value at each of `ORDERS`."""

    draw: Callable[[Random, int], tuple[Any, ...]]
    truth: Any
    estimator: Callable[..., es.Estimate] = es.renyi_mutual_information

    def through(self, *maps: Callable[[Any], Any]) -> Task:
        """Send each variable through a map that loses no information."""
        return replace(
            self,
            draw=lambda rng, n: tuple(f(v) for f, v in zip(maps, self.draw(rng, n), strict=True)),
        )


def of_joint(joint: Density, first: Density, second: Density, columns: int) -> Task:
    """Take the information between the first `columns` of a density and the rest."""
    product = Density(
        joint.sample, lambda z: first.log_pdf(z[:, :columns]) + second.log_pdf(z[:, columns:])
    )
    truth = true_values(joint, product, ORDERS)
    return Task(lambda rng, n: tuple(np.hsplit(joint.sample(rng, n), [columns])), truth)


def gaussian(d: int, correlations: list[float]) -> Task:
    """Correlate the first columns of two standard normal vectors in pairs."""
    rho = np.r_[correlations, np.zeros(d - len(correlations))]

    def draw(rng: Random, n: int) -> tuple[Array, Array]:
        x, noise = rng.standard_normal((2, n, d))
        return x, rho * x + np.sqrt(1 - rho**2) * noise

    shannon = -np.log1p(-(rho**2)).sum() / 2
    return Task(draw, [shannon, shannon + np.log1p(-(rho**2) / 4).sum()])


def classes(shares: list[float], centres: Array) -> Task:
    """Pair a label with a standard normal point about its class's centre."""

    def draw(rng: Random, n: int) -> tuple[Array, Array]:
        labels = rng.choice(len(shares), n, p=shares)
        return rng.normal(centres[labels]), labels

    x, labels = draw(np.random.default_rng(0), 200_000)
    logs = x @ centres.T - (centres**2).sum(axis=1) / 2
    ratios = logs[np.arange(len(x)), labels] - special.logsumexp(logs, axis=1, b=shares)
    return Task(draw, [ratios.mean(), -2 * np.log(np.exp(-ratios / 2).mean())])


def banded(d: int, position: Callable[[Array], Array], width: float) -> Task:
    """Put y in a band around a function of x, on a circle. Then y alone is uniform."""

    def draw(rng: Random, n: int) -> tuple[Array, Array]:
        x = rng.random((n, d))
        return x, (position(x) + width * rng.random(n)) % 1

    return Task(draw, -np.log(width))


def unrelated(draw: Callable[[Random, int], Array]) -> Task:
    return Task(lambda rng, n: (draw(rng, n), draw(rng, n)), 0)


def centres_of(count: int, d: int, spread: float) -> Array:
    return np.random.default_rng([count, d]).normal(0, spread, (count, d))


def blobs(count: int, d: int, spread: float, shift: float = 0) -> Density:
    return mixture(*((1 / count, normal(d, each + shift)) for each in centres_of(count, d, spread)))


def spiral(v: Array) -> Array:
    """Turn the first two columns by an angle that grows with the squared radius."""
    turned = (v[:, 0] + 1j * v[:, 1]) * np.exp(1j * (v * v).mean(axis=1))
    return np.column_stack([turned.real, turned.imag, v[:, 2:]])


def same(v: Any) -> Any:
    return v


def structured() -> dict[str, Task]:
    pair = gaussian(1, [0.8])
    return {
        **{f"{k} stripes": banded(1, lambda x, k=k: k * x[:, 0], 0.3) for k in (1, 4, 12)},
        **{
            f"{k} blocks": banded(1, lambda x, k=k: np.floor(k * x[:, 0]) / 2, 0.5) for k in (8, 16)
        },
        "thin band": banded(1, lambda x: x[:, 0], 1e-3),
        "sum of 3": banded(3, lambda x: x.sum(axis=1), 0.4),
        "parity of 2 in 12": banded(12, lambda x: (x[:, :2] > 0.5).sum(axis=1) / 2, 0.5),
        "1 column in 30": banded(30, lambda x: 2 * x[:, 0], 0.2),
        "correlation 0.9999": gaussian(1, [0.9999]).through(np.exp, same),
        "3 bands": Task(
            lambda rng, n: ((x := rng.random((n, 3))), (x + rng.random((n, 3)) / 2) % 1),
            3 * np.log(2),
        ),
        "on a parabola": pair.through(lambda x: np.c_[x, x * x], same),
        "on a helix": pair.through(*[lambda x: np.c_[x, np.cos(3 * x), np.sin(3 * x)]] * 2),
    }


def mixed() -> dict[str, Task]:
    pair, two = gaussian(1, [0.8]), classes([0.7, 0.3], np.array([[0.0], [2]]))
    return {
        "2 classes": two,
        "2 classes as text": two.through(same, lambda c: np.array(["no", "yes"])[c]),
        "rare class": classes([0.97, 0.03], np.array([[0.0], [4]])),
        **{
            f"{k} classes in {d}": classes([1 / k] * k, centres_of(k, d, s))
            for k, d, s in ((12, 1, 5), (200, 1, 1), (5, 4, 1), (3, 25, 0.3))
        },
        "zeros": two.through(same, lambda c: c * np.random.default_rng(1).lognormal(size=len(c))),
        "float16": pair.through(lambda x: np.exp(x).astype("f2"), same),
        "one decimal": pair.through(*[lambda x: x.round(1)] * 2),
        "rows logged twice": pair.through(
            *[lambda x: x[np.arange(len(x)) % (3 * len(x) // 4)]] * 2
        ),
    }


def transformed() -> dict[str, Task]:
    tasks = {}
    for d in (2, 5, 25, 50):
        sparse = gaussian(d, [0.8, 0.8])
        tasks |= {
            f"normal {d} x {d}": sparse.through(lambda x, d=d: x @ rotation(d), same),
            f"powers {d} x {d}": sparse.through(*[lambda x: x * np.abs(x) ** 0.5] * 2),
            f"spiral {d} x {d}": sparse.through(spiral, spiral),
        }
    for d, df in ((1, 1), (2, 2), (5, 3), (10, 3)):
        task = of_joint(student(2 * d, df), student(d, df), student(d, df), d)
        tasks[f"Student {d} x {d}"] = task.through(same, np.arcsinh)
    return tasks


def unrelated_pairs() -> dict[str, Task]:
    return {
        "log-normal": unrelated(lambda rng, n: rng.lognormal(0, 3, n)),
        "counts": unrelated(lambda rng, n: rng.geometric(0.2, n)),
        "half zeros": unrelated(lambda rng, n: rng.normal(size=(n, 3)).clip(0)),
        "rare flags": unrelated(lambda rng, n: rng.random((n, 8)) < 0.01),
        "clusters": unrelated(blobs(8, 6, 5).sample),
        "Cauchy": unrelated(student(4, 1).sample),
    }


def series() -> dict[str, Task]:
    def filtered(memory: float) -> Callable[[Array], Array]:
        return lambda v: signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], v, axis=0)

    return {
        f"AR {memory}, correlation {rho}": gaussian(1, [rho]).through(*[filtered(memory)] * 2)
        for memory in (0.8, 0.95, 0.99)
        for rho in (0, 0.7)
    }


def entropies() -> dict[str, Task]:
    def task(density: Density, truth: Any) -> Task:
        return Task(lambda rng, n: (density.sample(rng, n),), truth, es.renyi_entropy)

    each = np.log(2 * np.pi) / 2 + np.array([0.5, np.log(2)])

    def checkerboard(rng: Random, n: int) -> tuple[Array]:
        u = rng.random((3 * n, 2))
        return (u[np.floor(8 * u).sum(axis=1) % 2 == 0][:n],)

    return {
        **{
            f"{k} clusters in {d}": task(blobs(k, d, 40), np.log(k) + d * each)
            for k, d in ((30, 3), (6, 17), (4, 48))
        },
        **{
            f"turned cube in {d}": task(affine(independent([stats.uniform()], d), rotation(d)), 0)
            for d in (6, 24)
        },
        "spiral": task(normal(2, 0, [1, 0.5]), 2 * each - np.log(2)).through(spiral),
        "spiral in 5": task(normal(5, 0, [1, 0.2, 1, 1, 1]), 5 * each - np.log(5)).through(spiral),
        "8 x 8 checkerboard": Task(checkerboard, -np.log(2), es.renyi_entropy),
        "coarse step": task(normal(3), 3 * each).through(np.round),
        "float16": task(normal(2), 2 * each).through(lambda x: x.astype("f2")),
    }


def divergences() -> dict[str, Task]:
    def task(first: Density, second: Density) -> Task:
        truth = true_values(first, second, ORDERS, 2**17)
        return Task(
            lambda rng, n: (first.sample(rng, n), second.sample(rng, n)), truth, es.renyi_divergence
        )

    shifted = task(normal(2, 0.7), normal(2))
    return {
        **{
            f"clusters in {d}, shifted by {s}": task(blobs(5, d, 15, s / d**0.5), blobs(5, d, 15))
            for d in (3, 16)
            for s in (0, 1.5)
        },
        "log-normal": shifted.through(np.exp, np.exp),
        "one decimal": shifted.through(*[lambda x: x.round(1)] * 2),
        "Cauchy": task(affine(student(2, 1), np.eye(2), 1), student(2, 1)),
        "a clump": task(mixture((0.9, normal(4)), (0.1, normal(4, 1, 0.2))), normal(4)),
    }


TASKS = {
    each.__name__: cache(each)
    for each in (structured, mixed, transformed, unrelated_pairs, series, entropies, divergences)
}
