"""Times spanning-tree programs side by side, and checks that their trees are equally long."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import quitefastmst
from clouds import Points

import entrospan as es

# Takes clouds of shape (b, n, d). Returns the seconds taken, and the total length of the trees.
Runner = Callable[[Points], tuple[float, float]]

ROOT = Path(__file__).resolve().parent.parent
LEAST_POINTS = 60_000  # in distinct clouds: too many for a branch predictor to learn
TRIAL_POINTS = 30_000  # the most on which the peer's algorithms are all tried


def one_call_each(lengths_of: Callable[[Points], Points], pause: float = 0.0) -> Runner:
    """With a pause, each call follows that many seconds of scalar work, and starts cold."""

    def run(clouds: Points) -> tuple[float, float]:
        seconds = total = 0.0
        for cloud in clouds:
            resume = time.perf_counter() + pause
            while (start := time.perf_counter()) < resume:
                pass
            lengths = lengths_of(cloud)
            seconds += time.perf_counter() - start
            total += float(lengths.sum())
        return seconds, total

    return run


def ours(workers: int = 1, pause: float = 0.0) -> Runner:
    return one_call_each(lambda x: es.emst(x, workers=workers).lengths, pause)


def ours_in_a_batch(workers: int = 1) -> Runner:
    def run(clouds: Points) -> tuple[float, float]:
        start = time.perf_counter()
        lengths = es.tree_lengths(clouds, workers=workers)
        return time.perf_counter() - start, float(lengths.sum())

    return run


@cache
def cpp_program() -> Path:
    build = ROOT / "build" / "bench"
    for arguments in (["-S", ROOT, "-B", build, "-DENTROSPAN_BENCHMARKS=ON"], ["--build", build]):
        subprocess.run([sys.executable, "-m", "cmake", *arguments], check=True, capture_output=True)
    return build / "bench" / "time_windows"


def run_cpp(job: str, windows: Points) -> tuple[float, float]:
    command = [cpp_program(), job, *map(str, windows.shape)]
    seconds, total = subprocess.check_output(command, input=windows.tobytes()).split()
    return float(seconds), float(total)


def quitefast_lengths(algorithm: str, x: Points) -> Points:
    return quitefastmst.mst_euclid(x, algorithm=algorithm)[0]


def fastest_peer(clouds: Points, workers: int = 1, pause: float = 0.0) -> Runner:
    """quitefastmst, with whichever of its algorithms wins on a part of these clouds."""
    quitefastmst.omp_set_num_threads(workers)
    _, n, d = clouds.shape
    algorithms = ["sesqui_kd_tree", "single_kd_tree", "dual_kd_tree"] if 2 <= d <= 20 else []
    if n <= 1024 or d > 10:
        algorithms.append("brute")
    trial = np.ascontiguousarray(clouds[: math.ceil(8000 / n), :TRIAL_POINTS])

    def trial_time(algorithm: str) -> float:
        return race([one_call_each(partial(quitefast_lengths, algorithm))], trial, 0.1)[0]

    best = min(algorithms, key=trial_time) if len(algorithms) > 1 else algorithms[0]
    return one_call_each(partial(quitefast_lengths, best), pause)


def mlpack_lengths(x: Points) -> Points:
    import mlpack

    return mlpack.emst(input_=x.copy())["output"][:, 2]


def scipy_lengths(x: Points) -> Points:
    """Single linkage is SciPy's quickest way to the tree, and keeps edges of length 0."""
    from scipy.cluster.hierarchy import linkage

    return linkage(x)[:, 2]


def race(runners: Sequence[Runner], clouds: Points, budget: float = 1.0) -> list[float]:
    """Each runner's best time per cloud, from up to five turns that stop once `budget` is spent."""
    best = [math.inf] * len(runners)
    totals = []
    deadline = time.perf_counter() + budget
    for _ in range(5):
        for i, runner in enumerate(runners):
            seconds, total = runner(clouds)
            best[i] = min(best[i], seconds / len(clouds))
            totals.append(total)
        if time.perf_counter() > deadline:
            break
    np.testing.assert_allclose(totals, totals[0], rtol=1e-9, err_msg="the trees differ in length")
    return best


def draw(kind: Callable[[np.random.Generator, int, int], Points], n: int, d: int) -> Points:
    """Fresh clouds, of shape (b, n, d)."""
    rng = np.random.default_rng()
    count = math.ceil(LEAST_POINTS / n) if d <= 8 else 1
    return np.stack([kind(rng, n, d) for _ in range(count)])


def speedup(clouds: Points, workers: int = 1) -> float:
    peer_time, own_time = race([fastest_peer(clouds, workers), ours(workers)], clouds)
    return peer_time / own_time
