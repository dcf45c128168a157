"""What a detector is asked for, and the core's simulation of its null distribution."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed, as_written, child_generator, number_in, one_of
from entrospan._progress import progress_bar


@dataclass(frozen=True)
class Plan:
    """Everything that a calibration depends on. Making one checks it, before any costly work."""

    window: int
    dim: int
    statistic: str
    order: float
    trim: float
    rate: float
    seed: int
    workers: int

    def __post_init__(self) -> None:
        one_of("statistic", self.statistic, ["omnibus", "length"])
        number_in("order", self.order, 0, 1, "(]")
        number_in("trim", self.trim, 0, 1, "[)")
        number_in("false_alarm_rate", self.rate, 0, 1, "()")
        self._in_core()

    def calibrate(
        self,
        purpose: _core.Purpose,
        sample: FloatArray | None = None,
        transform: _core.Transform | None = None,
    ) -> _core.Calibration:
        """Simulate uniform windows, or else subsets of a raw `sample` under its `transform`."""
        with progress_bar("calibrating") as show:
            return self._in_core().calibrate(purpose, sample, transform, self.workers, show)

    def _in_core(self) -> _core.Plan:
        by_length = self.statistic == "length"
        return _core.Plan(
            self.window, self.dim, by_length, self.order, self.trim, self.rate, self.seed
        )


@functools.lru_cache(maxsize=32)  # each is under two megabytes, at any size and rate
def uniform_calibration(plan: Plan, purpose: _core.Purpose) -> _core.Calibration:
    """Return the calibration that serves every reference distribution."""
    return plan.calibrate(purpose)


def core_seed(rng: Seed) -> int:
    """Return a seed for the core. A whole number stays itself, and means the same in C++."""
    generator = child_generator(rng)
    if isinstance(rng, int | np.integer) and int(rng) < 2**64:
        return int(rng)
    return int(generator.integers(2**63))


def rate_for(run_length: float, window: int, step: int) -> float:
    """Return the rate per window that gives one false episode in `run_length` points.

    Overlapping windows alarm in runs. A moving sum that is high with chance p crosses that level
    about -2 p ln p times in one window's length, less Siegmund's correction for discrete steps.
    """

    def length_at(rate: float) -> float:
        height = -2 * math.log(rate)
        crossings = height * math.exp(-0.583 * math.sqrt(2 * height * step / window))
        return max(step, window / max(crossings, 1)) / rate

    low, high = _core.MIN_FALSE_ALARM_RATE, 0.2
    number_in("run_length", run_length, 0, math.inf, "()")
    if not length_at(high) <= run_length * (1 + 1e-9) <= length_at(low) * (1 + 2e-9):
        raise ValueError(
            f"run_length must be in [{math.ceil(length_at(high))}, {round(length_at(low))}] for "
            f"this window and step, got {as_written(run_length)}"
        )
    if step >= window:
        return max(step / run_length, low)
    for _ in range(40):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if length_at(middle) > run_length else (low, middle)
    return low
