"""`two_sample_test` against the usual drift tests, at a level of 0.05 and on one thread.

python bench/drift.py [power levels recordings speed large] [--data FOLDER] [--sizes 500 50]
"""

import argparse
import functools
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from drift_changes import CHANGES, OF_ONE_COLUMN, Source, Trial, sources
from drift_rivals import boosting, kernel_tests, kolmogorov_smirnov
from scipy import signal
from tables import least_time, print_header, print_row, print_tables

import entrospan as es

LEVEL = 0.05
METHODS = ["entrospan", "edges", "KS", "MMD", "MMD, 5 widths", "energy", "LightGBM"]
test = functools.partial(es.two_sample_test, workers=1)


def large_enough(options: argparse.Namespace) -> Iterator[Source]:
    m, n = options.sizes
    return (source for source in sources(options.data) if len(source.rows) >= m + 3 * n)


def power(options: argparse.Namespace) -> None:
    """The share of windows that alarm, by change and by table, and that name the column."""
    alarms, named = [], []
    for source in large_enough(options):
        for kind, change in enumerate([None, *CHANGES]):
            for repeat in range(options.repeats * (1 if change else 3)):
                rng = np.random.default_rng([kind, repeat, *source.name.encode()])
                trial = Trial(source, options.sizes, rng)
                if change:
                    change(trial)
                pair = trial.reference, rng.permutation(trial.window)
                ours, edges = (test(*pair, statistic=each) for each in ("omnibus", "edges"))
                rivals = kolmogorov_smirnov(*pair), *kernel_tests(*pair), boosting(*pair)
                found = np.array([ours.pvalue, edges.pvalue, *rivals]) <= LEVEL
                alarms.append([source.name, change.__name__ if change else "none", *found])
                if found[0] and change in OF_ONE_COLUMN:
                    named.append(ours.columns[0] == trial.column)
    frame = pd.DataFrame(alarms, columns=["Table", "Change", *METHODS])
    changed = frame[frame.Change != "none"]
    for corner, rows in (("Change", frame), ("Table", changed)):
        print_header(corner, METHODS)
        for name, shares in rows.groupby(corner, sort=False)[METHODS].mean().iterrows():
            print_row(name.replace("_", " "), shares, 2)
    print_row("mean", changed[METHODS].mean(), 2)
    print(f"\nThe first column is right in {np.mean(named):.1%} of {len(named)} alarms.")


def alarm_rate(draw: Callable[[np.random.Generator], Any], trials: int) -> float:
    pairs = (draw(np.random.default_rng(seed)) for seed in range(trials))
    return np.mean([test(*pair, rng=seed).pvalue <= LEVEL for seed, pair in enumerate(pairs)])


def orders(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """A frame with text, a flag, gaps, a constant, and levels too rare to be in both samples."""
    price = rng.lognormal(3, 1, n).round(2)
    columns = {
        "price": np.where(rng.random(n) < 0.1, np.nan, price),
        "items": rng.poisson(np.sqrt(price)),
        "town": [f"town {code}" for code in rng.zipf(1.6, n)],
        "paid": rng.random(n) < 0.9,
        "currency": "EUR",
    }
    return pd.DataFrame(columns)


def levels(options: argparse.Namespace) -> None:
    """False alarms in 1,500 pairs of samples from one source."""
    real = list(large_enough(options))

    def tables(rng: np.random.Generator) -> Any:
        trial = Trial(real[rng.integers(len(real))], options.sizes, rng)
        return trial.reference, trial.window

    def counts(rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.geometric(0.05, (n, 10)) * (rng.random((n, 10)) < 0.35)

    def logged_twice(rng: np.random.Generator, n: int) -> pd.DataFrame:
        return orders(rng, n).iloc[np.r_[:n, : n // 10]]

    nulls = {
        "the tables above": tables,
        "frames with text and gaps": lambda rng: (orders(rng, 500), orders(rng, 50)),
        "frames, 6 rows against 200": lambda rng: (orders(rng, 200), orders(rng, 6)),
        "sparse counts, 6 rows against 200": lambda rng: (counts(rng, 200), counts(rng, 6)),
        "a tenth of the rows logged twice": lambda rng: [logged_twice(rng, 200) for _ in "xy"],
        "one sample rounded": lambda rng: (orders(rng, 300), orders(rng, 300).round()),
    }
    print_header("Samples", ["false alarms"])
    for name, draw in nulls.items():
        print_row(name, [alarm_rate(draw, 1500)], 3)


def recordings(options: argparse.Namespace) -> None:
    """Alarms on two stretches of three AR(1) columns, and after one moves by 1.5 of its s.d."""

    def stretches(rng: np.random.Generator, memory: float, m: int, n: int, shift: float) -> Any:
        shocks = rng.normal(0, np.sqrt(1 - memory**2), (300 + m + n, 3))
        series = signal.lfilter([1], [1, -memory], shocks, axis=0)[300:]
        return series[:m], series[m:] + np.array([shift, 0, 0])

    print_header("Coefficient and rows", ["no change", "shift"])
    for case in [(0.5, 500, 50), (0.9, 500, 50), (0.9, 500, 500), (0.9, 2000, 200)]:
        rates = (
            alarm_rate(lambda rng, case=case, by=by: stretches(rng, *case, by), trials)
            for by, trials in ((0, 1000), (1.5, 200))
        )
        print_row("{}, {:,} against {}".format(*case), rates, 2)


def speed(options: argparse.Namespace) -> None:
    """Median milliseconds with no drift, and ours with drift, when every permutation is drawn."""
    rng = np.random.default_rng(0)
    pairs = {
        f"{source.name}, {source.rows.shape[1]} columns": [
            (trial.reference, trial.window)
            for trial in (Trial(source, options.sizes, rng) for _ in range(15))
        ]
        for source in large_enough(options)
    }
    pairs["normal, 768 columns"] = [
        [rng.normal(size=(n, 768)) for n in options.sizes] for _ in "12345"
    ]
    print_header("Table", ["entrospan", "LightGBM", "entrospan, with drift"])
    for name, samples in pairs.items():
        times = [
            np.median([least_time(functools.partial(call, *pair), 1) for pair in samples])
            for call in (test, boosting)
        ]
        reference, window = samples[0]
        times.append(least_time(functools.partial(test, reference, 2 * window), 1))
        print_row(name, 1000 * np.array(times))


def large(options: argparse.Namespace) -> None:
    """Equal samples of 10 normal columns with a small shift: seconds, and peak memory in arrays."""
    print_header("Rows in each", ["entrospan", "one tree of the pool", "memory / input"])
    for n in options.rows:
        pool = np.random.default_rng(0).normal(size=(2 * n, 10))
        pool[n:, 0] += 10 / np.sqrt(n)
        tracemalloc.start()
        start = time.perf_counter()
        test(pool[:n], pool[n:])
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tree = least_time(functools.partial(es.emst, pool, workers=1), 1)
        print_row(f"{n:,}", [seconds, tree, peak / pool.nbytes])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of .npz files with 'x' and 'outlier'")
    parser.add_argument("--sizes", type=int, nargs=2, default=(500, 50), help="reference, window")
    parser.add_argument("--repeats", type=int, default=10, help="for each table and change")
    parser.add_argument("--rows", type=int, nargs="+", default=(10**5, 10**6), help="for 'large'")
    print_tables([power, levels, recordings, speed, large], parser)
