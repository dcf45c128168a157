"""The picture of two samples' most changed columns."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from entrospan._data.arrays import FloatArray
from entrospan._data.mixed import read_two_mixed
from entrospan._data.options import integer_in
from entrospan.detection import HypothesisResult, two_sample_test
from entrospan.plot._style import KEPT, REJECTED

_COLOURS = KEPT, REJECTED
_MOST_BARS = 10
_PANELS_IN_A_ROW = 3


def drift(
    x: Any,
    y: Any,
    result: HypothesisResult | None = None,
    *,
    top: int = 3,
    names: tuple[str, str] = ("x", "y"),
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Draw the most changed columns in both samples, one to a panel, and return the panels.

    Parameters
    ----------
    x, y : array-like or frame
        As for `two_sample_test`.
    result : HypothesisResult, optional
        Its `columns` are drawn. By default, those of ``two_sample_test(x, y)``.
    top : int
        The most columns to draw.
    names : pair of str
        What the legend calls the samples.
    axes : sequence of Axes, optional
        Draw one column on each, in place of `top` on a new figure.

    Examples
    --------
    >>> import numpy as np
    >>> from entrospan import plot
    >>> x, y = np.random.default_rng(0).normal(size=(2, 500, 6))
    >>> plot.drift(x, y + [0, 0, 0, 0, 1, 0])[0].get_title()
    'column 4'
    """
    integer_in("top", top, 1, 60)
    old, new = read_two_mixed(x, y, ("x", "y"))
    ranked = (result or two_sample_test(x, y)).columns
    own_labels = new.columns or new.given or old.given
    labels = list(own_labels or range(old.points.shape[1]))
    if not ranked or not set(ranked) <= set(labels):
        raise ValueError(f"result must rank the columns of x and y, but it has {ranked}")
    panels = _new_panels(min(top, len(ranked))) if axes is None else list(np.ravel(np.array(axes)))
    for ax, label in zip(panels, ranked, strict=False):
        j = labels.index(label)
        samples = old.points[:, j], new.points[:, j]
        if j in old.levels or len(np.unique(np.concatenate(samples))) <= _MOST_BARS:
            _bars(ax, samples, old.levels.get(j))
        else:
            _histograms(ax, samples)
        ax.set_title(str(label) if own_labels else f"column {j}", parse_math=False)
    legend = panels[0].legend(panels[0].containers[-2:], ["x", "y"])
    for text, name, table in zip(legend.get_texts(), names, (old, new), strict=True):
        text.set(text=f"{name} ({len(table.points):,} rows)", parse_math=False)
    return panels[: len(ranked)]


def _new_panels(count: int) -> list[Axes]:
    rows, columns = -(-count // _PANELS_IN_A_ROW), min(count, _PANELS_IN_A_ROW)
    figure = plt.figure(figsize=(3.8 * columns, 3.2 * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _bars(ax: Axes, samples: tuple[FloatArray, ...], levels: tuple[str, ...] | None) -> None:
    """Draw the share of each value, or of those whose shares differ most."""
    values, codes = np.unique(np.concatenate(samples), return_inverse=True)
    parts = np.split(codes, [len(samples[0])])
    shares = [np.bincount(part, minlength=len(values)) / len(part) for part in parts]
    shown = np.sort(np.argsort(-np.abs(np.sqrt(shares[0]) - np.sqrt(shares[1])))[:_MOST_BARS])
    places = np.arange(len(shown))
    for share, colour, offset in zip(shares, _COLOURS, (-0.2, 0.2), strict=True):
        ax.barh(places + offset, share[shown], height=0.4, color=colour)
    words = [
        "(missing)" if np.isnan(value) else levels[int(value)] if levels else f"{value:.8g}"
        for value in values[shown]
    ]
    ax.set_yticks(
        places, [textwrap.fill(word, 20, max_lines=2) for word in words], parse_math=False
    )
    ax.set(xlabel="share of rows", ylim=(len(shown) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))


def _histograms(ax: Axes, samples: tuple[FloatArray, ...]) -> None:
    """Gross values go to the outermost bins, so that they neither vanish nor squash the rest."""
    present = [sample[~np.isnan(sample)] for sample in samples]
    levels = np.unique(np.concatenate(present))
    low, high = np.quantile(levels, [0.1, 0.9])
    levels = levels[(levels >= low - 2 * (high - low)) & (levels <= high + 2 * (high - low))]
    count = int(np.clip(2 * np.sqrt(min(map(len, samples))), 10, 40))
    # Whole steps to each bin, or rounded values would draw a comb.
    step, span = np.diff(levels).min(), levels[-1] - levels[0]
    width = step * np.ceil(span / count / step)
    edges = levels[0] - step / 2 + width * np.arange(int((span + step / 2) / width) + 2)
    for values, sample, colour in zip(present, samples, _COLOURS, strict=True):
        shares = np.histogram(values.clip(levels[0], levels[-1]), edges)[0] / len(sample)
        ax.bar(edges[:-1], shares, width, align="edge", color=colour, alpha=0.55)
    gaps = [np.isnan(sample).mean() for sample in samples]
    if any(gaps):
        ax.set_xlabel(f"missing in {gaps[0]:.1%}, then {gaps[1]:.1%}")
    ax.set_ylabel("share of rows")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
