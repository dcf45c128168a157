"""Pictures of trees, pruning paths, ROC curves and alarms. Needs matplotlib.

Each function draws on `ax`, or on a new figure, and returns the Axes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from entrospan._data.arrays import FloatArray
from entrospan._data.options import integer_in, number_in
from entrospan._data.tables import read_table
from entrospan._extras import needs_extra
from entrospan.detection import Detections
from entrospan.reference import as_reference
from entrospan.reference._base import matched_to
from entrospan.trees import PruningPath, SpanningTree, emst

with needs_extra("plot", "entrospan.plot"):
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

__all__ = ["pruning_path", "roc", "trace", "tree"]

_KEPT, _REJECTED, _GUIDE = "#1f6fb2", "#e08a1e", "#777777"
_LEAST_PVALUE = 1e-12  # smaller ones are drawn here, so that the threshold stays in view
_RASTERISED_FROM = 5000  # marks; more would bloat a vector file

_roc_curves: WeakSet[Line2D] = WeakSet()


def tree(
    x: ArrayLike,
    tree: SpanningTree | None = None,
    *,
    reference: Any = None,
    columns: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree over its points, and the points that it leaves out.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
        A single column is drawn against the row number.
    tree : SpanningTree, optional
        A tree on rows of `x`, from `kmst` or an outlier detector. By default, the full one.
    reference : distribution, optional
        Draw the points as its transform flattens them.
    columns : pair of int
        The positions of the two columns to show.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> from entrospan import plot
    >>> x = np.random.default_rng(0).normal(size=(100, 2))
    >>> ax = plot.tree(x, es.kmst(x, 80))
    """
    points, names, _ = table = read_table(x)
    if reference is not None:
        reference = as_reference(reference)
        points, names, _ = matched_to(reference, table, "x")
        points = reference.unchecked_transform(points)
    n, d = points.shape
    tree = emst(points) if tree is None else tree
    if tree.n_points != n:
        raise ValueError(f"the tree was built on {tree.n_points} points, but x has {n}")
    labels = [str(name) for name in names or (f"column {j}" for j in range(d))]
    if d == 1:
        points, labels, d = np.column_stack([points, np.arange(n)]), [*labels, "row"], 2
    first, second = (integer_in("columns", j, 0, d - 1) for j in columns)
    shown = points[:, [first, second]]

    ax = _axes(ax)
    size = float(np.clip(70 / np.sqrt(n), 0.7, 4.5))
    style: dict[str, Any] = {"markersize": size, "rasterized": n > _RASTERISED_FROM}
    rejected = np.delete(shown, tree.vertices, axis=0)
    if len(rejected):
        label = f"rejected ({len(rejected):,})"
        ax.plot(*rejected.T, "o", color=_REJECTED, markeredgewidth=0, label=label, **style)
    # One line with breaks draws far sooner than a collection of segments.
    segments = np.pad(shown[tree.edges], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    ax.plot(*segments.reshape(-1, 2).T, color=_KEPT, linewidth=size / 4, **style)
    label = f"kept ({len(tree.vertices):,})"
    ax.plot(*shown[tree.vertices].T, "o", color=_KEPT, markeredgewidth=0, label=label, **style)
    suffix = "" if reference is None else ", flattened"
    ax.set_xlabel(labels[first] + suffix, parse_math=False)
    ax.set_ylabel(labels[second] + suffix, parse_math=False)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.07 * (top - bottom), auto=None)  # room for the legend
    ax.legend(loc="upper center", ncols=2, markerscale=5 / size, borderaxespad=0.2)
    return ax


def pruning_path(path: PruningPath, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the tree's length against the points kept, and mark a chosen `k`.

    The curve bends upwards where the tree has to reach for outliers.

    Examples
    --------
    >>> import entrospan as es
    >>> from entrospan import plot
    >>> ax = plot.pruning_path(es.pruning_path([0, 1, 2, 3, 20]), k=4)
    """
    lengths = path.total_lengths
    if k is not None:
        integer_in("k", k, 1, len(lengths))
    ax = _axes(ax)
    ax.plot(np.arange(1, len(lengths) + 1), lengths, color=_KEPT)
    if k is not None:
        ax.axvline(k, color=_GUIDE, linestyle=":")
        ax.plot(k, lengths[k - 1], "o", color=_REJECTED, label=f"k = {k:,}")
        ax.legend(loc="upper left")
    ax.set(xlabel="points kept", ylabel="length of the tree")
    return ax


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
    ax = _axes(ax)
    if not any(line in _roc_curves for line in ax.lines):
        ax.plot([0, 1], [0, 1], color=_GUIDE, linestyle=":")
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
    ax = _axes(ax)
    size = float(np.clip(100 / np.sqrt(len(stop) + 1), 1.5, 5))
    style: dict[str, Any] = {"markersize": size, "rasterized": len(stop) > _RASTERISED_FROM}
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


def _axes(ax: Axes | None) -> Axes:
    return plt.subplots(layout="constrained")[1] if ax is None else ax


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
