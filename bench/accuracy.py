"""The estimators' error and coverage against their peers', as Markdown tables.

python bench/accuracy.py                    every table
python bench/accuracy.py panels --cells     one table, with the bias and RMSE of every cell
"""

import multiprocessing
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from statistics import geometric_mean

import infomeasure
import numpy as np
from accuracy_densities import Array, Density, independent, true_values
from accuracy_panels import PANELS, dependences
from accuracy_peers import knn_divergence, peer_values
from sklearn.feature_selection import mutual_info_regression
from tables import least_time, print_header, print_row, print_tables
from threadpoolctl import threadpool_limits

import entrospan as es

ORDERS = (0.5, 0.8, 1.0)
DIMENSIONS = (1, 2, 3, 5, 8)
SAMPLES = {256: 40, 4096: 12}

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
        np.sqrt((errors**2).mean(axis=0)),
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
    print_tables([panels, samples, information, speed], parser)
