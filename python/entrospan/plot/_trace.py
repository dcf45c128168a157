"""The picture of a monitored stream."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from entrospan._data.options import number_in
from entrospan.detection import Detections
from entrospan.plot._style import RASTERISED_FROM, new_or_given

_LEAST_PVALUE = 1e-12  # smaller ones are drawn here, so that the threshold stays in view


def trace(
    detections: Detections | Sequence[Detections],
    false_alarm_rate: float | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw each window's p-value along the stream, with alarms coloured by their cause.

    Parameters
    ----------
    detections : Detections, or a list of them
        From `Detector.score`, or from successive calls of `Detector.update`.
    false_alarm_rate : float, optional
        Drawn as the threshold.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> from entrospan import plot
    >>> detector = es.Detector(es.reference.Gaussian(0, 1), window=50)
    >>> stream = np.random.default_rng(0).normal(np.linspace(0, 1, 5000))
    >>> ax = plot.trace(detector.update(stream), detector.false_alarm_rate)
    """
    parts = [detections] if isinstance(detections, Detections) else detections
    stop, pvalue, cause = (
        np.concatenate([getattr(part, field) for part in parts] or [[]])
        for field in ("stop", "pvalue", "cause")
    )
    pvalue = np.maximum(pvalue, _LEAST_PVALUE)
    ax = new_or_given(ax)
    size = float(np.clip(100 / np.sqrt(len(stop) + 1), 1.5, 5))
    style: dict[str, Any] = {"markersize": size, "rasterized": len(stop) > RASTERISED_FROM}
    ax.plot(stop, pvalue, color="#b5b5b5", linewidth=size / 5, **style)
    for word in np.unique(cause[cause != ""]):
        rows = cause == word
        ax.plot(stop[rows], pvalue[rows], "o", markeredgewidth=0, label=word, **style)
    if false_alarm_rate is not None:
        rate = number_in("false_alarm_rate", false_alarm_rate, 0, 1, "()")
        ax.axhline(rate, color="black", linestyle="--", linewidth=1, label=f"p = {rate:g}")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower left", markerscale=5 / size)
    ax.set(xlabel="points seen", ylabel="p-value", yscale="log")
    return ax
