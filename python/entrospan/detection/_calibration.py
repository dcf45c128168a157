"""Asks the core to simulate a statistic's null distribution."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._validation import FloatArray, number_in, one_of


@dataclass(frozen=True)
class Plan:
    """Everything that a calibration depends on. The core checks the sizes and limits."""

    window: int
    dim: int
    statistic: str
    order: float
    trim: float
    rate: float
    one_test: bool
    seed: int
    workers: int

    def __post_init__(self) -> None:
        one_of("statistic", self.statistic, ["omnibus", "length"])
        number_in("order", self.order, 0, 1, "(]")
        number_in("trim", self.trim, 0, 1, "[)")
        number_in("false_alarm_rate", self.rate, 0, 1, "()")


def draw_seed(generator: np.random.Generator) -> int:
    """Return a seed for the core's own random numbers."""
    return int(generator.integers(2**63))


def calibrate(plan: Plan, sample: FloatArray | None = None) -> _core.Calibration:
    """Simulate uniform windows, or subsets of a `sample` that is already on the unit cube."""
    from tqdm import tqdm  # slow to import

    layout = "calibrating {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=layout, delay=1, leave=False, disable=None) as bar:
        return _core.calibrate(
            plan.window,
            plan.dim,
            sample,
            plan.statistic == "length",
            plan.order,
            plan.trim,
            plan.rate,
            plan.one_test,
            plan.seed,
            plan.workers,
            lambda share: bar.update(share - bar.n),
        )


@functools.lru_cache(maxsize=32)
def uniform_calibration(plan: Plan) -> _core.Calibration:
    """Return the calibration that serves every reference distribution."""
    return calibrate(plan)
