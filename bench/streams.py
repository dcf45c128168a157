"""The detector on streams with memory, as Markdown tables. The false-alarm rate is 0.01.

python bench/streams.py generated diagnosis run_length order speed
python bench/streams.py recorded --data FOLDER

FOLDER holds the public recordings: skab/*.csv.gz and skab_healthy.csv.gz (Katser and Kozitsin),
tennessee_eastman.npz (the Braatz group) and ETTh1.csv.gz (Zhou and others).
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from clouds import Points
from racing import fastest_peer, race
from scipy import stats
from stream_processes import PROCESSES, autoregressive
from tables import least_time, print_header, print_row, print_tables

import entrospan as es
from entrospan._data.serial import row_order

WINDOW = 50
RATE = 0.01
rng = np.random.default_rng(0)

# Takes a reference and a window, and gives a function from a stream to a score for each window,
# which alarms at RATE or less.
Monitor = Callable[[Points, int], Callable[[Points], Points]]
# A reference, and streams with a label for each row: 0 normal, 1 faulty, -1 neither.
Run = tuple[Points, list[tuple[Points, Points]]]


def afresh(detector: es.Detector, stream: Points) -> es.Detections:
    detector.reset()
    return detector.update(stream)


def generated(options: Namespace) -> None:
    """Over 20 references: the mean false-alarm rate, its 90th percentile, and the share of windows
    that alarm while one column is shifted by 2, or has noise of 0.7 added."""
    measures = ["rate", "90th", "shift", "noise"]
    print_header("stream", (f"{m}, {size} windows" for size, m in product((100, 20), measures)))
    for name, process in PROCESSES.items():
        row = []
        for size in (100, 20):
            shares = []
            for _ in range(20):
                reference, stream = np.split(process(rng, (size + 400) * WINDOW), [size * WINDOW])
                detector, start = es.Detector(reference, WINDOW), stream[: 40 * WINDOW]
                noise = rng.normal(scale=[0.7, 0, 0], size=start.shape)
                streams = stream, start + np.array([2, 0, 0]), start + noise
                shares.append([afresh(detector, each).alarm[1:].mean() for each in streams])
            rate, shift, noisy = np.transpose(shares)
            row += [rate.mean(), np.quantile(rate, 0.9), shift.mean(), noisy.mean()]
        print_row(name, row, 3)


def diagnosis(options: Namespace) -> None:
    """Per cent of first alarms that blame the right column, and whose onset is within 5 rows."""
    faults = {
        "shift of 3": lambda values: values + 3,
        "noise of 1.5": lambda values: rng.normal(values, 1.5),
        "stuck": lambda values: values[0],
    }
    print_header("stream", (f"{fault}: {what}" for fault in faults for what in ("column", "onset")))
    for name in ("independent", "AR 0.5", "AR 0.9", "coupled", "daily cycle", "random walk"):
        right: dict[str, list[tuple[bool, bool]]] = {fault: [] for fault in faults}
        for _ in range(5):
            reference, rest = np.split(PROCESSES[name](rng, 17_000), [5000])
            detector = es.Detector(reference, WINDOW)
            for stretch, (fault, spoil) in product(np.split(rest, 40), faults.items()):
                stream, column, onset = stretch.copy(), rng.integers(3), rng.integers(100, 150)
                stream[onset:, column] = spoil(stream[onset:, column])
                found = afresh(detector, stream)
                for i in np.flatnonzero(found.alarm & (found.stop > onset))[:1]:
                    right[fault].append(
                        (found.column[i] == column, abs(found.onset[i] - onset) <= 5)
                    )
        print_row(name, np.concatenate([100 * np.mean(each, axis=0) for each in right.values()]), 0)


def run_length(options: Namespace) -> None:
    """The measured over the requested run length of 5,000 points, by step."""
    steps = (1, 5, 25, 50)
    print_header("stream", (f"step {step}" for step in steps))
    for name in ("independent", "AR 0.5", "AR 0.9", "coupled"):
        episodes = np.zeros(len(steps))
        for _ in range(8):
            reference, stream = np.split(PROCESSES[name](rng, 120_000), [20_000])
            for i, step in enumerate(steps):
                found = es.Detector(reference, WINDOW, step=step, run_length=5000).update(stream)
                episodes[i] += np.sum(np.diff(found.stop[found.alarm], prepend=0) >= WINDOW)
        print_row(name, 8 * 100_000 / episodes / 5000, 2)


def order(options: Namespace) -> None:
    """Per cent of samples that are taken to have memory, by their rows."""

    def sorted_table(rng: np.random.Generator, n: int) -> Points:
        x = rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3))
        return x[np.argsort(x[:, 0])]

    def grouped_table(rng: np.random.Generator, n: int) -> Points:
        return rng.normal(rng.normal(0, 3, (4, 3))[np.sort(rng.integers(4, size=n))])

    sizes = (100, 1000, 10_000)
    print_header("rows", sizes)
    for name, draw in (PROCESSES | {"sorted": sorted_table, "grouped": grouped_table}).items():
        seen = [[row_order(draw(rng, n)).memory > 1 for _ in range(50)] for n in sizes]
        print_row(name, 100 * np.mean(seen, axis=1), 0)


def speed(options: Namespace) -> None:
    """One thread, one `update` for each window of 256: speed-up over quitefastmst's bare tree."""
    kinds = ["Gaussian", "SciPy", "table", "table, pandas", "table, rounded", "recording"]
    print_header("columns", [*kinds, "µs for one point", "seconds to fit 25,000 rows"])
    for d in (2, 4, 8):
        table, recording = rng.normal(size=(50_600, d)), autoregressive(rng, 50_600, 0.9, d)
        sources = [table] * 4 + [table.round(1), recording]
        references = [es.reference.Gaussian([0] * d, 1), [stats.norm()] * d]
        references += [source[:25_000] for source in sources[2:]]
        seconds = []
        for kind, reference, source in zip(kinds, references, sources, strict=True):
            detector = es.Detector(reference, 256, false_alarm_rate=0.011, workers=1)
            windows = list(source[25_000:].reshape(-1, 256, d))
            if "pandas" in kind:
                windows = [pd.DataFrame(each).add_prefix("sensor") for each in windows]
            seconds.append(time_each(detector.update, windows))
        batch = table[25_000:].reshape(-1, 256, d)
        (peer,) = race([fastest_peer(batch)], batch)
        point = time_each(detector.update, list(recording[25_000:]))
        fit = least_time(lambda x=recording[:25_000]: es.Detector(x, 256, workers=1, rng=rng))
        print_row(d, [*(peer / own for own in seconds), 1e6 * point, fit], 2)


def time_each(call: Callable[[object], object], items: list[object]) -> float:
    return least_time(lambda: [call(item) for item in items], 7) / len(items)


def ours(reference: Points, window: int) -> Callable[[Points], Points]:
    detector = es.Detector(reference, window)
    return lambda stream: afresh(detector, stream).pvalue


def dynamic_pca(reference: Points, window: int) -> Callable[[Points], Points]:
    """Ku, Storer and Georgakis's monitor with two lags: Hotelling's T² in the components that hold
    90% of the variance, and the squared error in the rest, each averaged over the window."""
    scaling = np.nanmean(reference, axis=0), np.nanstd(reference, axis=0) + 1e-9

    def lagged(x: Points) -> Points:
        z = np.pad((x - scaling[0]) / scaling[1], [(2, 0), (0, 0)], "edge")
        return np.hstack([z[2:], z[1:-1], z[:-2]])

    complete = pd.DataFrame(lagged(reference)).dropna().to_numpy()
    _, sizes, axes = np.linalg.svd(complete, full_matrices=False)
    kept = 1 + np.sum(np.cumsum(sizes**2) < 0.9 * np.sum(sizes**2))

    def charts(x: Points) -> pd.DataFrame:
        scores = lagged(x) @ axes.T
        parts = [scores[:, :kept] / sizes[:kept], scores[:, kept:]]
        return (
            pd.DataFrame(np.transpose([(p**2).sum(axis=1) for p in parts])).rolling(window).mean()
        )

    means, variances = charts(reference).agg(["mean", "var"]).to_numpy()
    limits = stats.gamma.isf(RATE / 2, means**2 / variances, scale=variances / means)
    return lambda x: RATE * (limits / charts(x).to_numpy()[window - 1 :: window]).min(axis=1)


def recordings(folder: Path) -> Iterator[tuple[str, int, list[Run]]]:
    """Yield each benchmark's name, window and runs."""
    runs = []
    for path in sorted(folder.glob("skab/*")):
        frame = pd.read_csv(path, sep=";", index_col=0)
        x, labels = frame.to_numpy()[:, :8], frame["anomaly"].to_numpy(int, copy=True)
        labels[(labels == 0) & (labels.cumsum() == labels.sum())] = -1  # the recovery
        runs.append((x[:400], [(x[400:], labels[400:])]))
    yield "SKAB", 20, runs
    plant = np.load(folder / "tennessee_eastman.npz")
    faulty = (np.arange(960) >= 160).astype(int)
    streams = [(plant[key], faulty * (key != "normal")) for key in plant if key != "reference"]
    yield "Tennessee Eastman", 20, [(plant["reference"].astype(float), streams)]
    for name, separator, window in (("skab_healthy", ";", 20), ("ETTh1", ",", 24)):
        x = pd.read_csv(folder / f"{name}.csv.gz", sep=separator, index_col=0).to_numpy()
        past, future = np.array_split(x, 2)
        yield f"{name}, second half", window, [(past, [(future, np.zeros(len(future)))])]
        pieces = np.array_split(x, 20)
        hidden = np.vstack([np.where(i % 2, np.nan, piece) for i, piece in enumerate(pieces)])
        between = [(piece, np.zeros(len(piece))) for piece in pieces[1::2]]
        yield f"{name}, alternate pieces", window, [(hidden, between)]


def rates_of(monitor: Monitor, window: int, runs: list[Run]) -> list[float]:
    pvalues, kinds = [], []
    for reference, streams in runs:
        watch = monitor(reference, window)
        for stream, labels in streams:
            pvalues.append(watch(stream)[1:])
            rows = labels[: len(stream) // window * window].reshape(-1, window)[1:]
            kinds.append(np.where(np.ptp(rows, axis=1) == 0, rows[:, 0], -1))
    normal, faulty = (np.concatenate(pvalues)[np.concatenate(kinds) == kind] for kind in (0, 1))
    found = np.mean(faulty < np.quantile(normal, 0.05)) if len(faulty) else np.nan
    return [np.mean(normal <= RATE), found]


def recorded(options: Namespace) -> None:
    """False alarms at each method's own limit, and faulty windows found at a measured 5%."""
    methods = {"entrospan": ours, "dynamic PCA": dynamic_pca}
    print_header("data", (f"{m}: {what}" for m in methods for what in ("false alarms", "found")))
    for name, window, runs in recordings(options.data) if options.data else ():
        print_row(name, np.concatenate([rates_of(m, window, runs) for m in methods.values()]), 3)


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("--data", type=Path)
    print_tables([generated, recorded, diagnosis, run_length, order, speed], parser)
