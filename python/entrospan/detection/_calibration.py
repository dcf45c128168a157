"""Asks the core to simulate a statistic's null distribution."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.options import number_in, one_of


@dataclass(frozen=True)
class Plan:
    """Everything that a calibration depends on. Making one checks it, before any costly work."""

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
        by_length = self.statistic == "length"
        _core.require_design(self.window, self.dim, by_length, self.order, self.trim, self.rate)


def draw_seed(generator: np.random.Generator) -> int:
    """Return a seed for the core's own random numbers."""
    return int(generator.integers(2**63))


def calibrate(plan: Plan, sample: FloatArray | None = None) -> _core.Calibration:
    """Simulate uniform windows, or subsets of a `sample` that is already on the unit cube."""
    with _progress_bar() as show:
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
            show,
        )


@functools.lru_cache(maxsize=32)  # each is under a megabyte, at any size and rate
def uniform_calibration(plan: Plan) -> _core.Calibration:
    """Return the calibration that serves every reference distribution."""
    return calibrate(plan)


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[float], object]]:
    """Yield a function of the share done, which draws on a terminal once a second has passed."""
    if not getattr(sys.stderr, "isatty", bool)():
        yield lambda share: None
        return
    from tqdm import tqdm  # slow to import, and starts a thread even when it draws nothing

    layout = "calibrating {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=layout, delay=1, leave=False) as bar:
        yield lambda share: bar.update(share - bar.n)
