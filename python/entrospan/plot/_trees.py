"""Pictures of a tree and of its pruning."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from entrospan._data.options import integer_in
from entrospan._data.tables import read_table
from entrospan.plot._style import GUIDE, KEPT, RASTERISED_FROM, REJECTED, new_or_given
from entrospan.reference import as_reference
from entrospan.reference._base import matched_to
from entrospan.trees import PruningPath, SpanningTree, emst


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

    ax = new_or_given(ax)
    size = float(np.clip(70 / np.sqrt(n), 0.7, 4.5))
    style: dict[str, Any] = {"markersize": size, "rasterized": n > RASTERISED_FROM}
    rejected = np.delete(shown, tree.vertices, axis=0)
    if len(rejected):
        label = f"rejected ({len(rejected):,})"
        ax.plot(*rejected.T, "o", color=REJECTED, markeredgewidth=0, label=label, **style)
    # One line with breaks draws far sooner than a collection of segments.
    segments = np.pad(shown[tree.edges], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    ax.plot(*segments.reshape(-1, 2).T, color=KEPT, linewidth=size / 4, **style)
    label = f"kept ({len(tree.vertices):,})"
    ax.plot(*shown[tree.vertices].T, "o", color=KEPT, markeredgewidth=0, label=label, **style)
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
    ax = new_or_given(ax)
    ax.plot(np.arange(1, len(lengths) + 1), lengths, color=KEPT)
    if k is not None:
        ax.axvline(k, color=GUIDE, linestyle=":")
        ax.plot(k, lengths[k - 1], "o", color=REJECTED, label=f"k = {k:,}")
        ax.legend(loc="upper left")
    ax.set(xlabel="points kept", ylabel="length of the tree")
    return ax
