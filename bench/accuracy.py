"""The estimators' error and coverage against their peers', as Markdown tables.

python bench/accuracy.py                    every table
python bench/accuracy.py panels --cells     one table, with the bias and RMSE of every cell
"""

import multiprocessing
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import geometric_mean
from unittest.mock import patch

import infomeasure
import numpy as np
import pandas as pd
from accuracy_densities import Array, Density, independent, rotation, true_values
from accuracy_panels import PANELS, dependences
from accuracy_peers import knn_divergence, knn_entropy, ksg_information, peer_values
from accuracy_tasks import ORDERS as TASK_ORDERS
from accuracy_tasks import TASKS, Task
from sklearn import datasets
from sklearn.feature_selection import mutual_info_regression
from tables import least_time, print_header, print_row, print_tables
from threadpoolctl import threadpool_limits

import entrospan as es
from entrospan import _maps, estimators

ORDERS = (0.5, 0.8, 1.0)
DIMENSIONS = (1, 2, 3, 5, 8)
SAMPLES = {256: 40, 4096: 12}
ROWS = 10_000
LEAST_RMSE = 0.002  # like samples can read exactly 0, which would flatter a geometric mean

Job = tuple[str, str, int, int]  # panel, case, d, n


@dataclass(frozen=True)
class Cell:
    """How we did on one density, size and order."""

    job: Job
    order: float
    bias: float
    rmse: float
    peer_rmse: float
    coverage: float
    half_width: float


def cells_of(job: Job, truth: Array, ours: list[es.Estimate], peers: Array) -> list[Cell]:
    """`peers` has shape (sample, peer, order). Each order is compared with its best peer."""
    errors = np.array([each.value for each in ours]) - truth
    low, high = np.array([each.confidence_interval() for each in ours]).swapaxes(0, 1)
    columns = (
        errors.mean(axis=0),
        np.maximum(np.sqrt((errors**2).mean(axis=0)), LEAST_RMSE),
        np.nanmin(np.sqrt(((peers - truth) ** 2).mean(axis=0)), axis=0),
        ((low <= truth) & (truth <= high)).mean(axis=0),
        np.median(high - low, axis=0) / 2,
    )
    return [Cell(job, *row) for row in zip(ORDERS, *columns, strict=True)]


def set_up(job: Job) -> tuple[list[Array], Density | None, Array, np.random.Generator]:
    panel, name, d, n = job
    case, rng = PANELS[panel](d)[name], np.random.default_rng()
    reference = case.reference and independent([case.reference], d)
    samples = [case.density.sample(rng, n) for _ in range(SAMPLES[n])]
    return samples, reference, true_values(case.density, reference, ORDERS), rng


def measure_known(job: Job) -> list[Cell]:
    samples, _, truth, rng = set_up(job)
    marginal = PANELS[job[0]](job[2])[job[1]].reference
    ours = [
        es.renyi_entropy(x, order=ORDERS, workers=1)
        if marginal is None
        else es.renyi_divergence(x, [marginal] * job[2], order=ORDERS, workers=1)
        for x in samples
    ]
    peers = [list(peer_values(x, marginal, ORDERS, rng).values()) for x in samples]
    return cells_of(job, truth, ours, np.array(peers))


def measure_sampled(job: Job) -> list[Cell]:
    samples, reference, truth, rng = set_up(job)
    pairs = [(x, reference.sample(rng, len(x))) for x in samples]
    ours = [es.renyi_divergence(x, y, order=ORDERS, workers=1) for x, y in pairs]
    return cells_of(job, truth, ours, np.array([[knn_divergence(x, y, ORDERS)] for x, y in pairs]))


def report(measure: Callable[[Job], list[Cell]], jobs: list[Job], options: Namespace) -> None:
    with multiprocessing.Pool(initializer=threadpool_limits, initargs=[1]) as pool:
        cells = [cell for some in pool.map(measure, jobs, 2) for cell in some]
    if options.cells:
        print_header("cell", ["order", "bias", "RMSE", "best peer's", "coverage", "half-width"])
        for cell in cells:
            print_row(", ".join(map(str, cell.job)), list(vars(cell).values())[1:], 3)
    shares = ["coverage, d <= 5", "coverage, d = 8", "half-width / RMSE"]
    print_header("panel", ["RMSE / best peer's", "cells above 2 x peer's + 0.05", *shares])
    for panel in PANELS:
        own = [cell for cell in cells if cell.job[0] == panel]
        row = [
            geometric_mean(cell.rmse / cell.peer_rmse for cell in own),
            sum(cell.rmse > 2 * cell.peer_rmse + 0.05 for cell in own),
            np.mean([cell.coverage for cell in own if cell.job[2] <= 5]),
            np.mean([cell.coverage for cell in own if cell.job[2] > 5]),
            np.median([cell.half_width / cell.rmse for cell in own]),
        ]
        print_row(panel, row, 2)
    print_header("RMSE in nats: median, worst", (f"d = {d}" for d in DIMENSIONS))
    for n in SAMPLES:
        errors = [[cell.rmse for cell in cells if cell.job[2:] == (d, n)] for d in DIMENSIONS]
        print(f"| n = {n} |", *(f"{np.median(each):.3f}, {max(each):.2f} |" for each in errors))


def all_jobs(divergences_only: bool) -> list[Job]:
    return [
        (panel, name, d, n)
        for (panel, cases), d, n in product(PANELS.items(), DIMENSIONS, SAMPLES)
        for name, case in cases(d).items()
        if d >= case.least_dimension and (case.reference or not divergences_only)
    ]


def panels(options: Namespace) -> None:
    """Entropies and divergences from a distribution, against the best peer in each cell."""
    report(measure_known, all_jobs(divergences_only=False), options)


def samples(options: Namespace) -> None:
    """Divergences from an equally large sample, against the two-sample kNN estimator."""
    report(measure_sampled, all_jobs(divergences_only=True), options)


def information(options: Namespace) -> None:
    """Shannon's mutual information of two scalars: RMSE in nats."""
    rng = np.random.default_rng()
    print_header("pair", (f"{name}, n = {n}" for n in SAMPLES for name in ("ours", "scikit-learn")))
    for name, (density, truth) in dependences().items():
        row = []
        for n in SAMPLES:
            drawn = [density.sample(rng, n).T for _ in range(3 * SAMPLES[n])]
            ours = [es.renyi_mutual_information(x, y, order=1).value for x, y in drawn]
            theirs = [mutual_info_regression(x[:, None], y)[0] for x, y in drawn]
            row += list(np.sqrt(np.mean((np.array([ours, theirs]) - truth) ** 2, axis=1)))
        print_row(name, row, 3)


def task_results(task: Task, seeds: int) -> Array:
    """Return errors, whether intervals cover, and half-widths: shape (seed, 3, order)."""
    results = []
    for seed in range(seeds):
        found = task.estimator(
            *task.draw(np.random.default_rng(seed), ROWS), order=TASK_ORDERS, workers=1
        )
        low, high = found.confidence_interval()
        results.append(
            [found.value - task.truth, (low <= task.truth) & (task.truth <= high), (high - low) / 2]
        )
    return np.array(results)


def peer_error(task: Task) -> float:
    peer = {
        es.renyi_mutual_information: ksg_information,
        es.renyi_entropy: knn_entropy,
        es.renyi_divergence: lambda x, y: knn_divergence(
            x + 1e-10 * np.random.default_rng(0).random(x.shape), y, [1]
        )[0],
    }[task.estimator]
    return abs(peer(*task.draw(np.random.default_rng(0), ROWS)) - np.ravel(task.truth)[0])


def tasks(options: Namespace) -> None:
    """Mean absolute errors in nats at n = 10,000. The peer counts neighbours, at order 1."""
    print_header(
        "tasks",
        [
            "order 1",
            "median",
            "peer's median",
            "order 0.5",
            "coverage, 1",
            "coverage, 0.5",
            "half-width / RMSE",
        ],
    )
    for panel, make in TASKS.items():
        results = np.array([task_results(task, 3) for task in make().values()])
        peers = [peer_error(task) for task in make().values()]
        for name, own, peer in zip(make(), results, peers, strict=True):
            if options.cells:
                print_row(
                    f"- {name}",
                    [
                        own[:, 0, 0].mean(),
                        np.median(np.abs(own[:, 0, 0])),
                        peer,
                        own[:, 0, 1].mean(),
                        *own[:, 1].mean(axis=0),
                    ],
                    3,
                )
        errors, covered, widths = np.moveaxis(results, 2, 0).reshape(3, -1, 2)
        mean, ratio = np.abs(errors).mean(axis=0), np.median(widths) / np.sqrt(np.mean(errors**2))
        medians = np.median(np.abs(errors[:, 0])), np.median(peers)
        print_row(panel, [mean[0], *medians, mean[1], *covered.mean(axis=0), ratio], 3)


def nothing(*_: object) -> list[object]:
    return []


def ablation(options: Namespace) -> None:
    """RMSE without a part over RMSE with it: a geometric mean over cases, and the worst case."""
    maps, fit = _maps.search.JOINT_MAPS, estimators._cluster_fit.ClusterFit
    of_entropy = {
        "column maps": patch.object(_maps.search, "map_columns", lambda cloud: cloud),
        **{
            each.__name__: patch.object(
                _maps.search, "JOINT_MAPS", [m for m in maps if m is not each]
            )
            for each in maps
        },
        "gaps": patch.object(estimators._plugin, "split_at_gaps", lambda cloud, _: [(None, cloud)]),
        "mixtures": patch.object(estimators._plugin, "divide", nothing),
        "tree correction": patch.object(estimators._cluster_fit, "shrinkage", lambda *_: 0),
        "the tree's extrapolation": patch.object(fit, "unresolved", 0.0),
    }
    of_information = {
        "neighbour counts": patch.object(estimators._information, "_BELIEVED", np.inf),
        "copula": patch.object(estimators._information, "shrinkage", lambda *_: 1),
        "canonical variates": patch.object(estimators._information, "_reduced_views", nothing),
        "values as labels": patch.object(estimators._information, "_LEAST_LEVELS", np.inf),
    }
    smooth = [
        Task(
            lambda rng, _, case=case: (case.density.sample(rng, 2048),),
            true_values(case.density, None, TASK_ORDERS, 2**17),
            es.renyi_entropy,
        )
        for cases, d in product(PANELS.values(), (2, 5))
        for case in cases(d).values()
        if case.reference is None
    ]
    pairs = [
        task
        for panel in ("structured", "mixed", "transformed")
        for name, task in TASKS[panel]().items()
        if "50" not in name
    ]

    def rmse(some: list[Task]) -> Array:
        return np.array(
            [np.sqrt(np.mean(task_results(task, 1)[:, 0] ** 2) + 1e-4) for task in some]
        )

    for parts, panels in (
        (of_entropy, {"smooth": smooth, "entropies": list(TASKS["entropies"]().values())}),
        (of_information, {"information": pairs}),
    ):
        print_header("without", (f"{name}{which}" for name in panels for which in ("", ", worst")))
        whole = [rmse(some) for some in panels.values()]
        for name, removed in parts.items():
            with removed:
                ratios = [
                    rmse(some) / base for some, base in zip(panels.values(), whole, strict=True)
                ]
            print_row(name, [f(each) for each in ratios for f in (geometric_mean, max)], 2)


def real(options: Namespace) -> None:
    """scikit-learn's tables, where the truth is 0: the worst value, at order 1."""
    rng = np.random.default_rng(0)
    print_header("table", ["10 random halves", "their error bars", "all pairs of shuffled columns"])
    for name in ("wine", "diabetes", "breast_cancer", "digits"):
        x = getattr(datasets, f"load_{name}")().data
        halves = [
            es.renyi_divergence(*np.array_split(rng.permutation(x), 2), order=1) for _ in range(10)
        ]
        pairs = np.triu(es.pairwise_mutual_information(rng.permuted(x, axis=0)), 1)
        row = [max(abs(each.value) for each in halves), max(each.standard_error for each in halves)]
        print_row(f"{name}, {x.shape[0]:,} x {x.shape[1]}", [*row, np.abs(pairs).max()], 3)


def trees(options: Namespace) -> None:
    """On 4,000 points: two normal classes with a Bayes error of 0.159, and a turned cube."""
    rng = np.random.default_rng(0)
    print_header("d", ["Bayes error, low", "high", "dimension", "its error bar", "warnings"])
    for d in (2, 5, 10, 20):
        x, y = rng.standard_normal((2, 2000, d))
        with warnings.catch_warnings(record=True) as caught:
            bounds = es.bayes_error_bounds(x, y + 2 / d**0.5)
            found = es.intrinsic_dimension(rng.random((4000, d)) @ rotation(30)[:d])
        print_row(d, [*bounds, found.value, found.standard_error, len(caught)], 2)


def pairs(options: Namespace) -> None:
    """All pairs of 30 columns on one thread. scikit-learn is timed on one column's 29 pairs."""
    rng = np.random.default_rng(0)
    print_header("input", ["ms a pair", "scikit-learn's time / ours", "the same from a frame"])
    for n in (600, 10_000):
        x = np.exp(rng.normal(size=(n, 30)) @ rng.normal(0, 0.2, (30, 30)))
        for name, table in (("continuous", x), ("one decimal", x.round(1))):
            peer = least_time(partial(mutual_info_regression, table[:, 1:], table[:, 0]), 2) / 29
            own = [
                least_time(partial(es.pairwise_mutual_information, each, workers=1), 1 + 1200 // n)
                / 435
                for each in (table, pd.DataFrame(table))
            ]
            print_row(f"{name}, {n:,} rows", [1e3 * own[0], *(peer / each for each in own)], 2)


def speed(options: Namespace) -> None:
    """`renyi_entropy` on one thread: the first call in trees, then a repeat call."""
    rng = np.random.default_rng()
    print_header("input", ["first call, trees", "repeat, ms", "infomeasure's time / ours"])
    for n, d in ((256, 2), (4096, 1), (4096, 2), (4096, 5), (4096, 8), (1_000_000, 2)):
        shapes = PANELS["MAIN"](d) | PANELS["STRESS"](d)
        for name in ("normal", "exponential", "clusters"):
            x = shapes[name].density.sample(rng, n)
            calls = [
                lambda x=x: es.renyi_entropy(x, workers=1),
                lambda x=x: es.emst(x, workers=1),
                lambda x=x: infomeasure.entropy(x, approach="renyi", alpha=0.5),
            ]
            es._cache.clear()
            first = least_time(calls[0], 1)
            repeat, tree, peer = (least_time(call, 2 + 20_000 // n) for call in calls)
            print_row(f"{name}, {n:,} x {d}", [first / tree, 1e3 * repeat, peer / repeat], 2)


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--cells", action="store_true")
    print_tables([panels, samples, information, tasks, ablation, real, trees, pairs, speed], parser)
