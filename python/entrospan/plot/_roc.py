"""ROC curves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from weakref import WeakSet

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from entrospan._data.arrays import FloatArray
from entrospan._data.tables import read_table
from entrospan.plot._style import GUIDE, new_or_given

_roc_curves: WeakSet[Line2D] = WeakSet()


def roc(
    null: ArrayLike, alternatives: ArrayLike | Mapping[Any, ArrayLike], *, ax: Axes | None = None
) -> Axes:
    """Draw ROC curves for a score that alarms when it is small, with their areas in the legend.

    P-values, tree lengths and an outlier detector's ``scores_`` are all such scores. Curves that
    `ax` has already keep their place in the legend.

    Parameters
    ----------
    null : array-like of shape (n,)
        The scores when nothing is wrong.
    alternatives : array-like of shape (m,), or a dict of them
        The scores that should alarm. A dict's keys label one curve each.

    Examples
    --------
    >>> from entrospan import plot
    >>> ax = plot.roc([2, 4, 6, 8], {"shift": [1, 3]})
    >>> ax.get_legend().get_texts()[0].get_text()
    'shift (AUC 0.875)'
    """
    baseline = _sorted_scores(null, "null")
    named = alternatives if isinstance(alternatives, Mapping) else {None: alternatives}
    curves = {name: _sorted_scores(scores, "alternatives") for name, scores in named.items()}
    ax = new_or_given(ax)
    if not any(line in _roc_curves for line in ax.lines):
        ax.plot([0, 1], [0, 1], color=GUIDE, linestyle=":")
    for name, scores in curves.items():
        thresholds = np.r_[-np.inf, np.union1d(baseline, scores)]
        false, true = np.array(
            [s.searchsorted(thresholds, "right") / len(s) for s in (baseline, scores)]
        )
        area = np.diff(false) @ (true[1:] + true[:-1]) / 2
        label = f"AUC {area:.3f}" if name is None else f"{name} (AUC {area:.3f})"
        _roc_curves.update(ax.plot(false, true, label=label))
    _literal_legend(ax)
    ax.set(xlabel="false-alarm rate", ylabel="detection rate", aspect="equal")
    return ax


def _sorted_scores(scores: ArrayLike, name: str) -> FloatArray:
    column = read_table(scores, name).points
    if column.shape[1] != 1:
        raise ValueError(f"{name} must hold one score for each case, got shape {column.shape}")
    return np.sort(column[:, 0])


def _literal_legend(ax: Axes) -> None:
    """Matplotlib would read "$" in a label as mathematics, and hide one that starts with "_"."""
    curves = [line for line in ax.lines if line in _roc_curves]
    others = [artist for artist in ax.get_legend_handles_labels()[0] if artist not in curves]
    artists = [*curves, *others]
    legend = ax.legend(artists, [" "] * len(artists), loc="lower right")
    for text, artist in zip(legend.get_texts(), artists, strict=True):
        text.set(text=artist.get_label(), parse_math=artist in others)
