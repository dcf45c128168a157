"""The detector's speed, false-alarm rate and power, as Markdown tables.

python bench/detection.py           every table
python bench/detection.py power     only this one
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from itertools import product

import clouds
import detection_rivals
import numpy as np
from clouds import Points
from detection_changes import WINDOW, Changes
from racing import draw, fastest_peer, race, run_cpp
from scipy import special, stats
from tables import least_time, print_header, print_row, print_tables

import entrospan as es

STATISTICS = ("length", "omnibus")
RATES = (0.05, 0.01, 0.001)
rng = np.random.default_rng()


def standard_normal(d: int) -> es.reference.Gaussian:
    return es.reference.Gaussian(np.zeros(d), 1)


def speed(options: Namespace) -> None:
    """One thread, raw window to p-value: speed-up over quitefastmst's bare tree, then µs."""
    ways = [f"{name}, {way}" for name in STATISTICS for way in ("`score`", "`update`", "C++")]
    print_header("window", [*ways, "omnibus `update`, median µs", "99th percentile"])
    for n, d in product((256, 512, 1024), (2, 3, 5)):
        batch = draw(clouds.gaussian, n, d)
        seconds = []
        for statistic in STATISTICS:
            detector = es.Detector(standard_normal(d), n, statistic=statistic, workers=1)
            waits = np.min([update_times(detector, batch) for _ in range(5)], axis=0)
            seconds += [
                least_time(lambda each=detector, batch=batch: each.score(batch), 5) / len(batch),
                waits.mean(),
                run_cpp(statistic, special.ndtr(batch))[0] / len(batch),
            ]
        (peer,) = race([fastest_peer(batch)], batch)
        latency = 1e6 * np.percentile(update_times(detector, batch), [50, 99])
        print_row(f"{n} x {d}", [*(peer / own for own in seconds), *latency])


def update_times(detector: es.Detector, batch: Points) -> Points:
    stamps = [time.perf_counter()]
    for window in batch:
        detector.update(window)
        stamps.append(time.perf_counter())
    return np.diff(stamps)


def calibration(options: Namespace) -> None:
    """The first call, on all cores: seconds, and the same in trees of the input's size."""
    print_header("call", ["seconds", "trees"])
    for d in (2, 5):
        reference, x = standard_normal(d), rng.standard_normal((100_000, d))
        calls = {
            f"`Detector`, 256 x {d}": (256, lambda r=reference: es.Detector(r, 256, rng=rng)),
            **{
                f"`goodness_of_fit`, {name}, 100,000 x {d}": (
                    len(x),
                    lambda x=x, r=reference, s=name: es.goodness_of_fit(x, r, statistic=s, rng=rng),
                )
                for name in STATISTICS
            },
        }
        for label, (n, call) in calls.items():
            seconds, tree = least_time(call, 1), least_time(lambda part=x[:n]: es.emst(part))
            print_row(label, [seconds, seconds / tree], 2)


def rate_ratio(detector: es.Detector, sampler: Callable[[int], Points], alarms: int = 150) -> float:
    """Return the measured false-alarm rate over the one asked for."""
    size = detector.window * max(1, 2**19 // detector.window)
    found = []
    while len(found) * detector.false_alarm_rate < alarms:
        found.extend(detector.update(sampler(size)).alarm)
    return np.mean(found) / detector.false_alarm_rate


def rates(options: Namespace) -> None:
    """Measured over requested false-alarm rate. Counting 150 alarms leaves an error of 8%."""
    print_header("window", (f"{name}, {rate}" for name, rate in product(STATISTICS, RATES)))
    for n, d in ((32, 1), (32, 10), (256, 2), (256, 10), (1024, 5), (4096, 1), (4096, 3)):
        detectors = (
            es.Detector(standard_normal(d), n, false_alarm_rate=rate, statistic=name, rng=rng)
            for name, rate in product(STATISTICS, RATES)
        )
        ratios = (rate_ratio(each, lambda m, d=d: rng.normal(size=(m, d))) for each in detectors)
        print_row(f"{n} x {d}", ratios, 2)


def awkward(options: Namespace) -> None:
    """The same at 0.01, for rounded data, and for a sample of 200 windows as the reference."""

    def bent(m: int, d: int) -> Points:
        z = rng.standard_normal((m, d))
        return np.exp(z) + z[:, :1] ** 2

    print_header("data", (f"{name}, {n}" for name, n in product(STATISTICS, (32, 256, 1024))))
    for d in (1, 2, 5):
        cases = {
            "rounded to 0.1 s.d.": (
                standard_normal(d),
                lambda m, d=d: rng.normal(size=(m, d)).round(1),
            ),
            "8 bits": (
                es.reference.Gaussian([128] * d, 20**2),
                lambda m, d=d: rng.normal(128, 20, (m, d)).round().astype(np.uint8),
            ),
            "a skewed, bent sample": (None, lambda m, d=d: bent(m, d)),
        }
        for label, (reference, sampler) in cases.items():
            detectors = (
                es.Detector(reference or sampler(200 * n), n, statistic=name, rng=rng)
                for name, n in product(STATISTICS, (32, 256, 1024))
            )
            print_row(f"{label}, d = {d}", (rate_ratio(each, sampler) for each in detectors), 2)


def rounding(options: Namespace) -> None:
    """The same for the omnibus, by window, where values were rounded to no one even grid."""

    def digits(x: Points, count: int) -> Points:
        scale = 10 ** (count - 1 - np.floor(np.log10(x)))
        return np.round(x * scale) / scale

    def heaped(share: float, coarse: int, fine: int) -> Callable[[Points], Points]:
        return lambda z: np.where(rng.random(z.shape) < share, z.round(coarse), z.round(fine))

    normal, log_normal = stats.norm(), stats.lognorm(1)
    kinds = {
        "a step of 1 s.d.": (normal, np.round),
        "two significant digits": (log_normal, lambda z: digits(np.exp(z), 2)),
        "float16": (normal, lambda z: z.astype(np.float16)),
        "logged counts": (normal, lambda z: 2 * np.log(np.exp(4 + z / 2).round()) - 8),
        "half to 0.1, half to 0.001": (normal, heaped(0.5, 1, 3)),
        "half to 1, half to 0.1": (normal, heaped(0.5, 0, 1)),
    }
    shapes = [(32, 1), (32, 2), (200, 1), (200, 2), (200, 5)]
    print_header("rounding", (f"{n} x {d}" for n, d in shapes))
    for label, (law, record) in kinds.items():
        ratios = [
            rate_ratio(
                es.Detector([law] * d, n), lambda m, d=d, f=record: f(rng.normal(size=(m, d)))
            )
            for n, d in shapes
        ]
        print_row(label, ratios, 1)


def causes(options: Namespace) -> None:
    """Per cent of the alarms on each change that name each cause, in two columns."""
    words = ["shift", "spread", "correlation", "clump", "hole", "structure"]
    changes, detector = Changes(2, rng), es.Detector(standard_normal(2), WINDOW)
    print_header("change", words)
    for name, change in (changes.general() | changes.sensor_faults()).items():
        found = detector.score([change() for _ in range(600)])
        print_row(name, [100 * np.mean(found.cause[found.alarm] == word) for word in words], 0)


def power(options: Namespace) -> None:
    """Per cent of 600 changed windows of 256 points that alarm at a rate of 0.05."""
    names = ["omnibus", "length", *detection_rivals.NAMES]
    tables = {d: power_in(d) for d in (2, 5)}
    print_header("change", (f"{name}, d = {d}" for d in tables for name in names))
    rows = [
        print_row(change, np.r_[tables[2][change], tables[5][change]], 0) for change in tables[2]
    ]
    print_row("mean", np.mean(rows, axis=0), 0)


def power_in(d: int) -> dict[str, Points]:
    changes = Changes(d, rng)
    null = [detection_rivals.statistics(changes.normal()) for _ in range(8000)]
    critical = np.quantile(null, 0.95, axis=0)
    detectors = [
        es.Detector(standard_normal(d), WINDOW, false_alarm_rate=0.05, statistic=name)
        for name in reversed(STATISTICS)
    ]
    powers = {}
    for name, change in (changes.general() | changes.sensor_faults()).items():
        windows = np.array([change() for _ in range(600)])
        rivals = np.mean([detection_rivals.statistics(w) > critical for w in windows], axis=0)
        powers[name] = 100 * np.r_[[each.score(windows).alarm.mean() for each in detectors], rivals]
    return powers


if __name__ == "__main__":
    print_tables(
        [speed, calibration, rates, awkward, rounding, power, causes], ArgumentParser(usage=__doc__)
    )
