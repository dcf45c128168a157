"""The detection loop."""

from __future__ import annotations

import math
import threading
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.labels import Labels
from entrospan._data.options import (
    Seed,
    as_integer,
    as_written,
    child_generator,
    integer_in,
    worker_count,
)
from entrospan._data.tables import Table, as_windows, read_chunk, read_table
from entrospan._rounding import Resolution, in_column_order, stated_steps
from entrospan.detection._calibration import Plan, calibrate, draw_seed, uniform_calibration
from entrospan.detection._detections import Detections
from entrospan.detection._flattening import DistributionFlattening, Flattening
from entrospan.detection._sample import SampleFlattening
from entrospan.detection._scoring import Scoring, windows_per_block
from entrospan.reference import Reference, as_reference, is_sample

_FITTED_SHARE = 0.25  # of a reference sample; the rest calibrates


class Detector:
    """Raise an alarm when a window of points does not look like the reference.

    Building a detector simulates the null distribution. After that, each window costs little more
    than its spanning tree. A detector pickles with its calibration and its place in the stream.

    Parameters
    ----------
    reference : distribution, or array-like of shape (m, d)
        A distribution (see `entrospan.reference.as_reference`) is taken as exactly true. If you
        would have to fit one, give the sample itself: the rate then allows for the fit.
    window : int
        The points in a window, at least 4.
    step : int, optional
        The points from one window's start to the next one's. By default windows are disjoint.
    false_alarm_rate : float
        The chance of an alarm on one window of independent points from the reference, at least
        1e-5. Autocorrelated points raise more.
    statistic : {"omnibus", "length"}
        "omnibus" looks for any change. "length" is Hero and Michel's test, which alarms on a short
        tree: it is faster and sees thin structure, but is nearly blind to a shift.
    order, trim : float
        For "length" only: the Rényi order in (0, 1], and the share of points to prune.
    resolution : "auto", float or one float for each column
        The step to which values were rounded, 0 if they were not. "auto" finds it from the first
        window of the stream, or of each batch. A list follows the reference's columns, and a dict
        or a series is matched to their names.
    rng : int or numpy.random.Generator
        Seeds the simulation, and the spreading of rounded values.
    workers : int, optional
        The most threads to use. Results never depend on it.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> detector = es.Detector(es.reference.Gaussian([0, 0], 1), window=100)
    >>> stream = np.random.default_rng(1).normal(size=(400, 2))
    >>> stream[200:300] += 1
    >>> stream[300:] *= 2
    >>> detector.update(stream).cause.tolist()
    ['', '', 'shift', 'spread']
    """

    _columns: Labels

    def __init__(
        self,
        reference: Any,
        window: int,
        *,
        step: int | None = None,
        false_alarm_rate: float = 0.01,
        statistic: Literal["omnibus", "length"] = "omnibus",
        order: float = 0.5,
        trim: float = 0.0,
        resolution: Resolution = "auto",
        rng: Seed = 0,
        workers: int | None = None,
    ) -> None:
        window = as_integer("window", window)
        self._step = window if step is None else integer_in("step", step, 1, _core.MAX_POINTS)
        generator = child_generator(rng)
        seed = draw_seed(generator)
        source: Table | Reference
        if is_sample(reference):
            source = read_table(reference, "reference", most_columns=_core.MAX_DETECTOR_COLUMNS)
            dim, given = source.points.shape[1], source.given
        else:
            source = as_reference(reference)
            dim, given = source.dim, None
        self._plan = Plan(
            window,
            dim,
            statistic,
            order,
            trim,
            false_alarm_rate,
            False,
            seed,
            worker_count(workers),
        )
        steps = stated_steps(in_column_order(resolution, dim, source.columns, given), dim)
        self._flattening: Flattening
        if isinstance(source, Table):
            fitted, held_out = self._split(source.points, generator)
            flattening = SampleFlattening(fitted, steps, source.columns, seed)
            cube = flattening.to_cube(held_out[np.newaxis], flattening.sample_steps)[0]
            self._flattening, self._calibration = flattening, calibrate(self._plan, cube)
        else:
            self._flattening = DistributionFlattening(source, steps, seed)
            self._calibration = uniform_calibration(self._plan)
        self._start()
        self.reset()

    @property
    def window(self) -> int:
        """The points in a window."""
        return self._plan.window

    @property
    def step(self) -> int:
        """The points from one window's start to the next one's."""
        return self._step

    @property
    def false_alarm_rate(self) -> float:
        """The chance of a false alarm on one window."""
        return self._plan.rate

    def __repr__(self) -> str:
        return (
            f"Detector(dim={self._plan.dim}, window={self.window}, step={self.step}, "
            f"false_alarm_rate={self.false_alarm_rate:g}, statistic={self._plan.statistic!r})"
        )

    def score(self, windows: ArrayLike) -> Detections:
        """Test a batch of shape (b, window, d), as if it had been cut from a new stream.

        The detector's own stream is untouched, and several threads may call this at once.
        """
        batch = as_windows(windows, self._flattening.columns, one_column=self._plan.dim == 1)
        scoring = self._scoring_from(self._flattening.known_steps)
        return self._detections(scoring.score(batch), self.window)

    def update(self, points: ArrayLike) -> Detections:
        """Add points of shape (n, d), or one point, and test the windows that they finish.

        Chunks may have any size, without effect on the results. If this raises, the stream is as
        it was before the call.
        """
        with self._lock:
            self._require_idle()
            columns, seen = self._columns, self._stream.seen
            try:
                self._is_updating = True
                # The labels come first, so that no pickle holds points without their order.
                chunk, self._columns = read_chunk(points, "points", self._plan.dim, columns)
                if self._in_core is None:
                    return self._update_in_blocks(chunk)
                return Detections(
                    *self._scorer.update(self._stream, chunk, self._in_core, self._plan.workers)
                )
            except BaseException:
                if self._stream.seen == seen:
                    self._columns = columns
                raise
            finally:
                self._is_updating = False

    def reset(self) -> None:
        """Start a new stream: forget the unfinished window, the count of points and the grid."""
        with self._lock:
            self._require_idle()
            self._resume(0, [], self._flattening.known_steps, self._flattening.columns)

    def __getstate__(self) -> tuple[Any, ...]:
        with self._lock:
            stream = (self._stream.seen, self._stream.held, self._steps, self._columns)
        return self._plan, self._step, self._flattening, self._calibration, stream

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._plan, self._step, self._flattening, self._calibration, stream = state
        self._start()
        self._resume(*stream)

    def _split(self, sample: FloatArray, generator: np.random.Generator) -> list[FloatArray]:
        held_out = _core.least_sample_size(self.window, self.false_alarm_rate)
        least = math.ceil(held_out / (1 - _FITTED_SHARE))
        if len(sample) < least:
            raise ValueError(
                f"the reference sample has {len(sample)} points, but windows of {self.window} at "
                f"a false-alarm rate of {as_written(self.false_alarm_rate)} need at least {least}: "
                "give more points or use a shorter window"
            )
        shuffled = sample[generator.permutation(len(sample))]
        return np.split(shuffled, [int(_FITTED_SHARE * len(sample))])

    def _start(self) -> None:
        self._scorer = _core.Scorer(self._calibration)
        # A signal handler runs on the thread that it interrupts, and may pickle the detector.
        self._lock = threading.RLock()
        self._is_updating = False

    def _require_idle(self) -> None:
        if self._is_updating:
            raise RuntimeError(
                "the stream cannot be changed during an update, as by a signal handler"
            )

    def _resume(self, seen: int, held: list[float], steps: FloatArray, columns: Labels) -> None:
        self._stream = _core.SlidingWindows(self.window, self._plan.dim, self.step, seen, held)
        self._columns = columns
        self._adopt_grid(steps)

    def _adopt_grid(self, steps: FloatArray) -> None:
        self._steps = steps
        is_settled = not np.isnan(steps).any()
        self._in_core = self._flattening.in_core(self.window, steps) if is_settled else None

    def _scoring_from(self, steps: FloatArray) -> Scoring:
        return Scoring(self._scorer, self._flattening, steps, self._plan.workers)

    def _update_in_blocks(self, chunk: FloatArray) -> Detections:
        stream = self._stream
        stream.require_valid(chunk)
        self._flattening.try_out(chunk[-self.window :])
        size = windows_per_block(self.window, self._plan.dim)
        starts = range(0, stream.finished_by(len(chunk)) or 1, size)
        scoring = self._scoring_from(self._steps)
        columns = scoring.score_blocks(stream.cut(chunk, i, i + size) for i in starts)
        detections = self._detections(columns, stream.stop(0))
        self._adopt_grid(scoring.steps)
        stream.advance(chunk)
        return detections

    def _detections(self, columns: list[NDArray[Any]], first_stop: int) -> Detections:
        statistic, pvalue, alarm, cause = columns
        stop = first_stop + self.step * np.arange(len(pvalue), dtype=np.int64)
        return Detections(statistic, pvalue, alarm, cause, stop)
