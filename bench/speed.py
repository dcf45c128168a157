"""How much faster entrospan builds spanning trees than its peers, as Markdown tables.

python bench/speed.py                    every table, and the README's chart
python bench/speed.py windows kinds      only these
python bench/speed.py --largest 100000   no cloud above this size
"""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean

import clouds
import numpy as np
import racing
from clouds import KINDS
from racing import draw, fastest_peer, one_call_each, ours, ours_in_a_batch, race, speedup
from tables import least_time, print_header, print_row, print_tables

import entrospan as es

FEW_DIMENSIONS = range(2, 9)


def print_summary(ratios: Sequence[float]) -> None:
    print(f"\nLeast {min(ratios):.1f}, geometric mean {geometric_mean(ratios):.1f}.")


def sizes(options: Namespace) -> None:
    """Uniform clouds: speed-up over quitefastmst."""
    print_header("points", (f"d = {d}" for d in FEW_DIMENSIONS))
    ratios = []
    for n in (5_000, 100_000, 1_000_000, 10_000_000):
        if n <= options.largest:
            row = (speedup(draw(clouds.uniform, n, d)) for d in FEW_DIMENSIONS)
            ratios += print_row(f"{n:,}", row)
    print_summary(ratios)


def kinds(options: Namespace) -> None:
    """Clouds of 50,000 points: speed-up over quitefastmst."""
    print_header("data", (f"d = {d}" for d in FEW_DIMENSIONS))
    for name, kind in KINDS.items():
        print_row(
            name, (speedup(draw(kind, min(50_000, options.largest), d)) for d in FEW_DIMENSIONS)
        )


def dimensions(options: Namespace) -> None:
    """Clouds of 10,000 points: speed-up over quitefastmst."""
    many = (9, 12, 15, 16, 20, 32, 64, 256)
    print_header("data", (f"d = {d}" for d in many))
    for name in ("uniform", "gaussian", "heavy-tailed", "clustered", "manifold", "photograph"):
        print_row(name, (speedup(draw(KINDS[name], min(10_000, options.largest), d)) for d in many))


def windows(options: Namespace) -> None:
    """Small uniform windows: speed-up over one quitefastmst call each."""
    runners = [ours(), ours_in_a_batch(), partial(racing.run_cpp, "emst")]
    print_header("window", ["`emst`, µs", "`emst`", "`tree_lengths`", "C++", "`emst`, cold"])
    for n in (64, 256, 512, 1024):
        for d in (2, 3, 5, 8):
            batch = draw(clouds.uniform, n, d)
            peer, *own = race([fastest_peer(batch), *runners], batch)
            cold = race([fastest_peer(batch, pause=3e-3), ours(pause=3e-3)], batch[:20], 0.3)
            ratios = [peer / seconds for seconds in own]
            print_row(f"{n} x {d}", [own[0] * 1e6, *ratios, cold[0] / cold[1]])


def threads(options: Namespace) -> None:
    """Two threads: speed-up over our own one thread, and over quitefastmst's two."""
    print_header("input", ["over one thread", "over the peer"])
    for n, d in ((1_000_000, 2), (1_000_000, 3), (1_000_000, 5), (20_000, 64)):
        cloud = draw(clouds.uniform, min(n, options.largest), d)
        one, two = race([ours(1), ours(2)], cloud, 5)
        print_row(f"{cloud.shape[1]:,} x {d}", [one / two, speedup(cloud, workers=2)], 2)
    batch = clouds.uniform(np.random.default_rng(), 4000 * 256, 2).reshape(4000, 256, 2)
    one, two, peer = race(
        [ours_in_a_batch(1), ours_in_a_batch(2), fastest_peer(batch, 2)], batch, 3
    )
    print_row("4,000 windows of 256 x 2", [one / two, peer / two], 2)


def pruning(options: Namespace) -> None:
    """Pruning a million Gaussian points, as a multiple of the time that `emst` takes."""
    shares = (0.01, 0.5, 0.9)
    print_header("d", ["`pruning_path`", *(f"`kmst`, k = {s} n" for s in shares), "cells, 0.9 n"])
    n = min(1_000_000, options.largest)
    for d in (2, 3, 5):
        x = draw(clouds.gaussian, n, d)[0]
        calls = [lambda x=x: es.pruning_path(x, workers=1)]
        calls += [lambda x=x, s=s: es.kmst(x, int(s * n), workers=1) for s in shares]
        calls += [lambda x=x: es.kmst(x, int(0.9 * n), method="cells", workers=1)]
        tree_time = least_time(lambda x=x: es.emst(x, workers=1))
        print_row(d, (least_time(call) / tree_time for call in calls))


PEAK_GROWTH = """
import re, sys, numpy, entrospan
def peak(): return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
x = numpy.random.default_rng().random((int(sys.argv[1]), int(sys.argv[2])))
before = peak()
entrospan.emst(x)
print(peak() - before)
"""


def memory(options: Namespace) -> None:
    """Peak bytes a point beyond the input, the result included."""
    print_header("input", ["bytes"])
    for n, d in ((10_000_000, 2), (10_000_000, 3), (1_000_000, 8)):
        n = min(n, options.largest)
        growth = subprocess.check_output([sys.executable, "-c", PEAK_GROWTH, str(n), str(d)])
        print_row(f"{n:,} x {d}", [int(growth) / n], 0)


def peers(options: Namespace) -> None:
    """Milliseconds for one uniform cloud. SciPy's memory is quadratic, so it skips large ones."""
    from chart import draw_chart

    others = {"mlpack": racing.mlpack_lengths, "SciPy": racing.scipy_lengths}
    names = ["entrospan", "quitefastmst", *others]
    print_header("input", names)
    times = {}
    for n, d in ((256, 2), (1024, 5), (10_000, 3), (100_000, 5), (1_000_000, 2), (10_000, 64)):
        batch = draw(clouds.uniform, min(n, options.largest), d)
        runners = [ours(), fastest_peer(batch), *map(one_call_each, others.values())]
        seconds = race(runners if n <= 10_000 else runners[:-1], batch, 5)
        label = f"{batch.shape[1]:,} x {d}"
        times[label] = dict(zip(names, seconds, strict=False))
        print_row(label, (1e3 * times[label].get(name, np.nan) for name in names), 3)
    draw_chart(times, racing.ROOT / "docs" / "images" / "speed.png")


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--largest", type=int, default=10_000_000)
    print_tables([peers, sizes, kinds, dimensions, windows, threads, pruning, memory], parser)
