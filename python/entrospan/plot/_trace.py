"""The picture of a monitored stream."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from entrospan._data.options import number_in
from entrospan._data.tables import read_table
from entrospan._data.times import split_times, times_at
from entrospan.detection import Detections
from entrospan.plot._style import KEPT, RASTERISED_FROM, REJECTED, new_or_given

_LEAST_PVALUE = 1e-12  # smaller ones are drawn here, so that the threshold stays in view
_MOST_SENSORS = 8


def trace(
    detections: Detections | Sequence[Detections],
    false_alarm_rate: float | None = None,
    *,
    stream: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each window's p-value along the stream, with alarms coloured by their cause.

    Parameters
    ----------
    detections : Detections, or a list of them
        From `Detector.score`, or from successive calls of `Detector.update`.
    false_alarm_rate : float, optional
        Drawn as the threshold.
    stream : array-like of shape (n, d), optional
        All that the detector was given. Its sensors are drawn above the p-values: the eight most
        blamed, if there are more. Each is shaded from an onset to the alarms that blame it.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> from entrospan import plot
    >>> detector = es.Detector(es.reference.Gaussian(0, 1), window=50)
    >>> x = np.random.default_rng(0).normal(np.linspace(0, 1, 5000))
    >>> ax = plot.trace(detector.update(x), detector.false_alarm_rate, stream=x)
    """
    parts = [detections] if isinstance(detections, Detections) else detections
    stop, pvalue, cause, column, onset = (
        np.concatenate([getattr(part, field) for part in parts] or [[]])
        for field in ("stop", "pvalue", "cause", "column", "onset")
    )
    if false_alarm_rate is not None:
        number_in("false_alarm_rate", false_alarm_rate, 0, 1, "()")
    places, label = stop, "points seen"
    if stream is not None:
        ax, axis = _draw_sensors(stream, stop.astype(np.int64), column, onset.astype(np.int64), ax)
        places = axis[stop.astype(np.int64) - 1]
        label = label if axis.dtype.kind == "i" else "time"
    ax = new_or_given(ax)

    pvalue = np.maximum(pvalue, _LEAST_PVALUE)
    size = float(np.clip(100 / np.sqrt(len(stop) + 1), 1.5, 5))
    style: dict[str, Any] = {"markersize": size, "rasterized": len(stop) > RASTERISED_FROM}
    ax.plot(places, pvalue, color="#b5b5b5", linewidth=size / 5, **style)
    for word in np.unique(cause[cause != ""]):
        rows = cause == word
        ax.plot(places[rows], pvalue[rows], "o", markeredgewidth=0, label=word, **style)
    if false_alarm_rate is not None:
        threshold = f"p = {false_alarm_rate:.3g}"
        ax.axhline(false_alarm_rate, color="black", linestyle="--", linewidth=1, label=threshold)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower left", markerscale=5 / size)
    ax.set(xlabel=label, ylabel="p-value", yscale="log")
    return ax


def _draw_sensors(
    stream: ArrayLike,
    stop: NDArray[np.int64],
    column: NDArray[np.object_],
    onset: NDArray[np.int64],
    ax: Axes | None,
) -> tuple[Axes, NDArray[Any]]:
    """Return the Axes that is left for the p-values, and each row's place along it."""
    values, times = split_times(stream)
    points, names, given = read_table(values, "stream", allow_missing=True)
    if stop.max(initial=0) > len(points):
        raise ValueError(f"the windows reach row {stop.max()}, but stream has {len(points)} rows")
    labels = list(names or range(points.shape[1]))
    blamed = np.array([-1 if each is None else _position(each, labels) for each in column], int)
    counts = np.bincount(blamed + 1, minlength=len(labels) + 1)[1:]
    shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_SENSORS])
    rows = np.arange(len(points))
    axis = rows + 1 if times is None else times_at(times, rows)

    heights = [*[1] * len(shown), 2]
    if ax is None:
        ax = plt.subplots(figsize=(8, 1 + 0.9 * sum(heights)), layout="constrained")[1]
    if (place := ax.get_subplotspec()) is None:
        raise ValueError("to draw the sensors too, ax must be a subplot")
    grid = place.subgridspec(len(heights), 1, height_ratios=heights)
    ax.set_subplotspec(grid[-1])
    for line, j in enumerate(shown):
        sensor = ax.figure.add_subplot(grid[line], sharex=ax)
        sensor.plot(axis, points[:, j], color=KEPT, lw=0.6, rasterized=len(rows) > RASTERISED_FROM)
        for first, last in _episodes(onset[blamed == j], stop[blamed == j]):
            sensor.axvspan(axis[first], axis[last], color=REJECTED, alpha=0.25, linewidth=0)
            sensor.axvline(axis[first], color=REJECTED, linewidth=1.2)
        name = str(given[j]) if given else f"column {j}"
        sensor.set_title(name, loc="left", fontsize="small", pad=2, parse_math=False)
        sensor.tick_params(labelbottom=False, labelsize="small")
    return ax, axis


def _position(blamed: object, labels: list[object]) -> int:
    if blamed in labels:
        return labels.index(blamed)
    if isinstance(blamed, int) and blamed < len(labels):
        return blamed
    if len(labels) == 1:
        return 0
    raise ValueError(f"an alarm blames the column {blamed!r}, but stream has {labels}")


def _episodes(onsets: NDArray[np.int64], stops: NDArray[np.int64]) -> list[list[int]]:
    """Join the stretches from each onset to its alarm, where they overlap."""
    episodes: list[list[int]] = []
    for first, stop in sorted(zip(onsets.tolist(), stops.tolist(), strict=True)):
        if episodes and first <= episodes[-1][1]:
            episodes[-1][1] = max(episodes[-1][1], stop - 1)
        else:
            episodes.append([first, stop - 1])
    return episodes
