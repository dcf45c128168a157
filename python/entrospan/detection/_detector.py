"""The detection loop."""

from __future__ import annotations

import os
import threading
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from entrospan import _core
from entrospan._data.arrays import FloatArray
from entrospan._data.labels import Labels
from entrospan._data.options import Seed, as_integer, integer_in, worker_count
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.serial import TimeSeries, require_time_series
from entrospan._data.tables import Table, as_windows, read_chunk, read_table
from entrospan._data.times import NO_TIME, split_times, times_at
from entrospan.detection import _names
from entrospan.detection._calibration import Plan, core_seed, rate_for, uniform_calibration
from entrospan.detection._detections import NO_DETECTIONS, Detections
from entrospan.detection._distribution import PythonStep, stages_of
from entrospan.detection._sample import fit_sample
from entrospan.reference import Reference, as_reference, is_sample


class Detector:
    """Raise an alarm when a window of points does not look like the reference.

    Building a detector learns what normal windows are like. After that, each window costs little
    more than its spanning tree.

    Parameters
    ----------
    reference : array-like of shape (m, d), or a distribution
        At least 20 windows of normal data, in the order in which it was recorded. It may have gaps
        (NaN) and a time axis. A distribution (see `entrospan.reference.as_reference`) is taken as
        exactly true, and its points as independent: if you would have to fit one, give the data.
    window : int
        The points in a window, at least 4.
    step : int, optional
        The points from one window's start to the next one's. By default windows are disjoint.
    false_alarm_rate : float, optional
        The chance of an alarm on one normal window: 0.01 by default, and at least 1e-5.
    run_length : float, optional
        In place of the rate: the mean number of points from one false episode to the next. Alarms
        that are less than a window apart are one episode.
    time_series : "auto" or bool
        Whether the rows of a reference sample depend on those before them. "auto" looks.
    statistic : {"omnibus", "length"}
        "omnibus" looks for any change. "length" is Hero and Michel's test, which alarms on a short
        tree: it is faster and sees thin structure, but is nearly blind to a shift.
    order, trim : float
        For "length" only: the Rényi order in (0, 1], and the share of points to prune.
    resolution : "auto", float or one float for each column
        The step to which values were rounded, 0 if they were not. "auto" reads it from each
        window. A list follows the reference's columns, and a dict or a series is matched by name.
    rng : int or numpy.random.Generator
        Seeds the calibration, and the breaking of ties.
    workers : int, optional
        The most threads to use. Results never depend on it.

    References
    ----------
    A. Hero and O. Michel, "Estimation of Rényi Information Divergence via Pruned Minimal Spanning
    Trees": the transform is their equation (5), and "length" their test.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> detector = es.Detector(es.reference.Gaussian([0, 0], 1), window=100)
    >>> stream = np.random.default_rng(1).normal(size=(400, 2))
    >>> stream[240:, 1] += 3
    >>> found = detector.update(stream)
    >>> found.alarm.tolist(), found.column.tolist(), found.onset.tolist()
    ([False, False, True, True], [None, None, 1, 1], [-1, -1, 240, 240])
    """

    def __init__(
        self,
        reference: Any,
        window: int,
        *,
        step: int | None = None,
        false_alarm_rate: float | None = None,
        run_length: float | None = None,
        time_series: TimeSeries = "auto",
        statistic: Literal["omnibus", "length"] = "omnibus",
        order: float = 0.5,
        trim: float = 0.0,
        resolution: Resolution = "auto",
        rng: Seed = 0,
        workers: int | None = None,
    ) -> None:
        window = as_integer("window", window)
        step = window if step is None else integer_in("step", step, 1, _core.MAX_POINTS)
        rate = _rate_of(false_alarm_rate, run_length, window, step)
        source = _read_reference(reference, time_series)
        dim, given = (
            (source.points.shape[1], source.given)
            if isinstance(source, Table)
            else (source.dim, None)
        )
        plan = Plan(
            window, dim, statistic, order, trim, rate, core_seed(rng), worker_count(workers)
        )
        steps = stated_steps(resolution, dim, source.columns, given)

        python_step = None
        if isinstance(source, Table):
            hypotheses, wandering = fit_sample(source, steps, time_series, plan)
        else:
            stages = stages_of(source, steps)
            python_step = None if stages else PythonStep(source, steps, plan.seed)
            calibration = uniform_calibration(plan, _core.Purpose.MANY_WINDOWS)
            transform = _core.Transform(stages, plan.seed)
            hypotheses, wandering = [_core.Hypothesis(transform, calibration, [])], []
        model = _core.Model(hypotheses, rate, step, isinstance(source, Table), wandering)
        core = _core.Detector(model)
        self.__setstate__((core, python_step, plan.workers, source.columns, source.columns))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, workers: int | None = None) -> Detector:
        """Read a file that `save` wrote, in this release or an earlier one, in Python or C++.

        A file that is cut, damaged, oversized or of a newer format raises ValueError.
        """
        core = _core.Detector.load(path)
        detector = cls.__new__(cls)
        detector.__setstate__((core, None, worker_count(workers), *_names.decoded(core.names)))
        return detector

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and the place in the stream as JSON, which C++ can load too.

        If this raises, an older file at `path` is as it was.
        """
        core, python_step, _, *labels = self.__getstate__()
        if python_step is not None:
            raise ValueError(
                f"a {type(python_step.reference).__name__} reference needs Python code, so it "
                "cannot be saved: pickle the detector, or build it from a sample of the reference"
            )
        core.names = _names.encoded(*labels)
        core.save(path)

    @property
    def window(self) -> int:
        """The points in a window."""
        return self._core.window

    @property
    def step(self) -> int:
        """The points from one window's start to the next one's."""
        return self._core.step

    @property
    def false_alarm_rate(self) -> float:
        """The chance of a false alarm on one window."""
        return self._core.rate

    @property
    def wandering(self) -> tuple[object, ...]:
        """The columns that drifted in the reference, so that their level is not judged.

        They still alarm on a jump, or on a level ten times their recorded range away.
        """
        return tuple(self._labels[self._core.wandering])

    def __repr__(self) -> str:
        return (
            f"Detector(dim={self._dim}, window={self.window}, step={self.step}, "
            f"false_alarm_rate={self.false_alarm_rate:g}, "
            f"statistic={'length' if self._core.by_length else 'omnibus'!r})"
        )

    def score(self, windows: ArrayLike) -> Detections:
        """Test a batch of shape (b, window, d), each window as the first of a new stream.

        The detector's own stream is untouched, and several threads may call this at once. `stop`
        and `onset` count rows as if the windows were `step` apart.
        """
        batch, labels, times = as_windows(windows, self._reference_columns, self._dim)
        if self._python_step is not None:
            self._core.require_valid(batch)
            batch = self._python_step.to_cube(batch)
        return _detections(
            self._core.score(batch, self._workers), _lookup(labels, self._dim), times
        )

    def update(self, points: ArrayLike) -> Detections:
        """Add points of shape (n, d), or one point, and test the windows that they finish.

        Chunks may have any size, without effect on the results. If this raises, even by Ctrl-C,
        the stream is as it was before the call.
        """
        call: list[Labels] = []  # stands for this call, and notes if it named the columns
        try:
            with self._lock:
                self._require_idle()
                try:
                    self._is_updating = True
                    return self._update(points, call)
                finally:
                    self._is_updating = False
        except BaseException:
            self._undo(call)
            raise

    def reset(self) -> None:
        """Start a new stream: forget the unfinished window, the past and the count of points."""
        with self._lock:
            self._require_idle()
            self._core.reset()
            self._name_columns(self._reference_columns)

    def __getstate__(self) -> tuple[Any, ...]:
        with self._lock:
            core = self._core.copy()
            return core, self._python_step, self._workers, self._reference_columns, self._columns

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._core: _core.Detector = state[0]
        self._python_step: PythonStep | None = state[1]
        self._workers: int = state[2]
        self._reference_columns: Labels = state[3]
        self._dim = self._core.dim
        self._name_columns(state[4])
        # A signal handler runs on the thread that it interrupts, and may save the detector.
        self._lock = threading.RLock()
        self._is_updating = False

    def _name_columns(self, columns: Labels) -> None:
        self._labels = _lookup(columns, self._dim)
        self._columns = columns

    def _require_idle(self) -> None:
        if self._is_updating:
            raise RuntimeError(
                "the stream cannot be changed during an update, as by a signal handler"
            )

    def _update(self, points: Any, call: list[Labels]) -> Detections:
        chunk, columns, times = read_chunk(points, "points", self._dim, self._columns)
        # The labels come first, so that no file holds points without their order.
        if columns is not self._columns and len(chunk):
            call.append(columns)
            self._name_columns(columns)
        if self._python_step is None:
            found = self._core.update(chunk, None, self._workers, call)
        else:
            found = self._update_in_python(self._python_step, chunk, call)
        if found is None:
            return NO_DETECTIONS
        if times is not None:
            times = times_at(times, found[4] - (self._core.seen - len(chunk) + 1))
        return _detections(found, self._labels, times)

    def _update_in_python(
        self, step: PythonStep, chunk: FloatArray, call: list[Labels]
    ) -> tuple[NDArray[Any], ...] | None:
        """Feed a copy of the core a piece at a time, since overlapping windows multiply memory."""
        trial = self._core.copy()
        trial.require_valid_chunk(chunk)
        step.try_out(chunk[-self.window :])
        size = step.windows_per_block(self.window) * self.step
        parts = []
        for piece in np.split(chunk, range(size, len(chunk), size)):
            cubes = step.to_cube(trial.windows_finished_by(piece))
            parts.append(trial.update(piece, cubes, self._workers, None))
        self._core.adopt(trial, call)
        found = [part for part in parts if part is not None]
        return tuple(map(np.concatenate, zip(*found, strict=True))) or None

    def _undo(self, call: list[Labels]) -> None:
        with self._lock:
            self._core.undo(call)
            if call:
                self._name_columns(None)


def _rate_of(rate: float | None, run_length: float | None, window: int, step: int) -> float:
    if run_length is None:
        return 0.01 if rate is None else rate
    if rate is not None:
        raise ValueError("give false_alarm_rate or run_length, not both")
    return rate_for(
        run_length, integer_in("window", window, _core.MIN_WINDOW, _core.MAX_POINTS), step
    )


def _read_reference(reference: Any, time_series: TimeSeries) -> Table | Reference:
    require_time_series(time_series)
    if is_sample(reference):
        rows, _ = split_times(reference)
        limit = _core.MAX_DETECTOR_COLUMNS
        return read_table(rows, "reference", most_columns=limit, allow_missing=True)
    if time_series != "auto" and time_series:
        raise ValueError("time_series=True needs a recording: a distribution has no memory")
    return as_reference(reference)


def _lookup(columns: Labels, dim: int) -> NDArray[np.object_]:
    """Return each column's label or position, and then None, for the core's -1."""
    return np.fromiter([*(columns or range(dim)), None], object)


def _detections(
    found: tuple[NDArray[Any], ...], labels: NDArray[np.object_], times: NDArray[Any] | None
) -> Detections:
    statistic, pvalue, alarm, cause, stop, column, onset = found
    time = NO_TIME.repeat(len(stop)) if times is None else times
    return Detections(statistic, pvalue, alarm, cause, stop, labels[column], onset, time)
