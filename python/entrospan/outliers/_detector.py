"""The scikit-learn estimator."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from entrospan._data.arrays import FloatArray, IndexArray
from entrospan._data.containers import unwrap
from entrospan._data.labels import arranged
from entrospan._data.options import (
    Seed,
    as_integer,
    child_generator,
    number_in,
    one_of,
    worker_count,
)
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.tables import Table, read_table
from entrospan.outliers._backgrounds import KnownBackground, SampledBackground, continuous
from entrospan.outliers._clutter import ClutterScores
from entrospan.outliers._table import TableScores
from entrospan.reference import Reference, as_reference, is_sample
from entrospan.reference._base import matched_to
from entrospan.trees import SpanningTree, emst


def _scores_new_points(detector: KMSTOutlierDetector) -> bool:
    if not detector.novelty:
        raise AttributeError("new points need novelty=True; for the fitted ones use fit_predict")
    return True


def _labels_fitted_points(detector: KMSTOutlierDetector) -> bool:
    if detector.novelty:
        raise AttributeError("fit_predict needs novelty=False; use fit, then support_ or predict")
    return True


class KMSTOutlierDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the points that form short trees, and reject the rest as clutter.

    Parameters
    ----------
    contamination : float in (0, 1), or "auto"
        The share of points to reject; points with equal scores are kept together. "auto" estimates
        it. With a `background` it then keeps nothing unless there is evidence of a signal; without
        one it rejects clutter that fills the data's box if there is any, and otherwise the rows
        that are far out, or up to 3.5% that are sparse.
    background : reference, optional
        The clutter's distribution, or a sample of it. What is densest relative to it is kept.
        Without one, a row is judged by its distance from its neighbours and from the bulk, and by
        the relations between columns. The columns' units do not matter.
    novelty : bool
        True offers `predict`, `decision_function` and `score_samples` for new points, and False
        offers `fit_predict`, as in scikit-learn's ``LocalOutlierFactor``.
    n_neighbors : int
        The size of a neighbourhood, at most a quarter of the distinct points. A group much smaller
        than this does not count as a cluster.
    resolution : "auto", float or sequence of float
        The step to which each column of `X` was rounded. A dict or a series is matched by name.
        Matters only with a `background`.
    rng : seed or numpy.random.Generator
        Draws the probes for "auto" and, with a `background`, dequantises rounded values.
    workers : int, optional
        The most threads to use. The result never depends on it.

    Attributes
    ----------
    scores_ : ndarray of shape (n,)
        Higher is more normal: minus the log of the room that a row has to itself. With a
        `background` it is the log of the local density over the background's.
    support_ : ndarray of bool, shape (n,)
        The kept points, ``scores_ >= offset_``. They may form several clusters.
    tree_ : SpanningTree
        Their minimal spanning tree, as rows of `X`. It is measured after flattening if the
        background is a distribution, and in the units of `X` otherwise. It is built on first use.
    offset_ : float
        The lowest score that is kept; infinite if none is.
    contamination_ : float
        The share that was rejected.
    n_features_in_, feature_names_in_
        As everywhere in scikit-learn.

    Examples
    --------
    >>> import numpy as np
    >>> from entrospan.outliers import KMSTOutlierDetector
    >>> from entrospan.reference import Gaussian
    >>> rng = np.random.default_rng(0)
    >>> clutter, target = rng.normal(size=(900, 2)), rng.normal(1.5, 0.02, size=(100, 2))
    >>> detector = KMSTOutlierDetector("auto", background=Gaussian([0, 0], 1))
    >>> round(detector.fit(np.vstack([clutter, target])).contamination_, 2)
    0.9
    """

    def __init__(
        self,
        contamination: float | Literal["auto"] = 0.1,
        background: Any = None,
        novelty: bool = False,
        *,
        n_neighbors: int = 16,
        resolution: Resolution = "auto",
        rng: Seed = 0,
        workers: int | None = None,
    ) -> None:
        self.contamination = contamination
        self.background = background
        self.novelty = novelty
        self.n_neighbors = n_neighbors
        self.resolution = resolution
        self.rng = rng
        self.workers = workers

    def fit(self, X: ArrayLike, y: object = None) -> KMSTOutlierDetector:
        """Score the rows of `X`, of shape (n, d), and choose those to keep. `y` is ignored."""
        share = self._checked_share()
        rng = child_generator(self.rng)
        table = _read(X)
        points = table.points
        validate_data(self, points, skip_check_array=True)
        if table.columns is not None and all(isinstance(label, str) for label in table.columns):
            self.feature_names_in_ = np.array(table.columns, dtype=object)
        self._model = model = self._fit_model(table, rng)

        self.scores_ = model.scores
        if share is None:
            kept = model.count_kept(rng)
        else:
            kept = max(1, len(points) - round(share * len(points)))
        self.offset_ = float(np.partition(self.scores_, -kept)[-kept]) if kept else np.inf
        self.support_ = self.scores_ >= self.offset_
        self.contamination_ = float(np.mean(~self.support_))
        spanned = model.flattened if isinstance(model, ClutterScores) else None
        self._kept_points = (points if spanned is None else spanned).compress(self.support_, axis=0)
        self._tree: SpanningTree | None = None
        return self

    def __sklearn_clone__(self) -> KMSTOutlierDetector:
        twin: KMSTOutlierDetector = super().__sklearn_clone__()
        if isinstance(self.background, BaseEstimator):  # its fit is the parameter, so it must stay
            twin.background = copy.deepcopy(self.background)
        return twin

    @property
    def tree_(self) -> SpanningTree:
        """The minimal spanning tree of the kept points, built when it is first asked for."""
        check_is_fitted(self, "support_")
        if self._tree is None:
            self._tree = self._span_support()
        return self._tree

    @available_if(_labels_fitted_points)  # type: ignore[untyped-decorator]
    def fit_predict(self, X: ArrayLike, y: object = None) -> IndexArray:
        """Fit, and return 1 for each kept row of `X` and -1 for each rejected one."""
        return np.where(self.fit(X).support_, 1, -1)

    @available_if(_scores_new_points)  # type: ignore[untyped-decorator]
    def score_samples(self, X: ArrayLike) -> FloatArray:
        """Score each row of `X` against the fitted points alone, on the scale of `scores_`."""
        check_is_fitted(self, "support_")
        return self._model.of(self._read_new(X))

    @available_if(_scores_new_points)  # type: ignore[untyped-decorator]
    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return ``score_samples(X) - offset_``, which is negative for outliers."""
        return np.asarray(self.score_samples(X) - self.offset_)

    @available_if(_scores_new_points)  # type: ignore[untyped-decorator]
    def predict(self, X: ArrayLike) -> IndexArray:
        """Return 1 for each row of `X` that would be kept, and -1 for each outlier."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def explain(self, X: ArrayLike | None = None) -> dict[int, tuple[Hashable, ...]]:
        """Name the columns that set each rejected row apart, the most telling first.

        They are the columns in which it differs most from the nearest kept rows or, if it is
        rejected mainly for breaking a relation, those that the others predict worst.

        Parameters
        ----------
        X : array_like of shape (m, d), optional
            New rows. By default, the fitted ones.

        Returns
        -------
        dict
            From each rejected row's position to the columns' labels, or else their positions.
        """
        check_is_fitted(self, "support_")
        if isinstance(self._model, ClutterScores):
            raise ValueError(
                "with a background, a row is rejected for being like the clutter, "
                "so no column sets it apart"
            )
        reasons = self._model.explain(self.offset_, None if X is None else self._read_new(X))
        labels = self._columns or range(self.n_features_in_)
        return {row: tuple(labels[at] for at in columns) for row, columns in reasons.items()}

    def _checked_share(self) -> float | None:
        """Check the options that need no data. Return the contamination, or None for "auto"."""
        if not isinstance(self.novelty, bool | np.bool_):
            raise TypeError(f"novelty must be True or False, got {self.novelty!r}")
        number_in("n_neighbors", as_integer("n_neighbors", self.n_neighbors), 1, np.inf, "[)")
        worker_count(self.workers)
        if isinstance(self.contamination, str):
            one_of("contamination", self.contamination, ["auto"])
            return None
        return number_in("contamination", self.contamination, 0, 1, "()")

    def _read_new(self, X: ArrayLike) -> FloatArray:
        """Return new points with their columns in the order of the fitted space."""
        table = _read(X)
        if table.columns is not None and self._columns is not None:
            return table.matched(self._columns, "X").points
        if table.columns is not None:
            warnings.warn("X has feature names, but the detector was fitted without", stacklevel=3)
        validate_data(self, table.points, reset=False, skip_check_array=True)
        return arranged(table.points, self._given, self._columns, "X")

    def _fit_model(self, table: Table, rng: np.random.Generator) -> TableScores | ClutterScores:
        """Match the table's columns to the background's, and score its rows."""
        self._given = table.columns
        background: Table | Reference | None = None
        if is_sample(self.background):
            background = read_table(self.background, "background").matched(
                table.columns, "background"
            )
            table = table.matched(background.columns, "X")
        elif self.background is not None:
            background = as_reference(self.background)
            table = matched_to(background, table, "X")
        points, self._columns, given = table
        steps = stated_steps(self.resolution, points.shape[1], self._columns, given)
        k, workers = int(self.n_neighbors), worker_count(self.workers)
        if background is None:
            return TableScores(points, k, workers)
        clutter = (
            SampledBackground(background.points, points, steps, rng, workers)
            if isinstance(background, Table)
            else KnownBackground(background, points)
        )
        return ClutterScores(
            clutter, continuous(points, steps, clutter.dequantise, rng), k, workers
        )

    def _span_support(self) -> SpanningTree:
        rows, n = np.flatnonzero(self.support_), len(self.support_)
        if len(rows) == 0:
            return SpanningTree(rows, np.empty((0, 2), dtype=np.int64), np.empty(0), n)
        tree = emst(self._kept_points, workers=self.workers)
        return SpanningTree(rows, rows[tree.edges], tree.lengths, n)


def _read(X: Any) -> Table:
    opened = unwrap(X, "X", axes=2)
    if opened.labels is None:  # scikit-learn's tools expect its own messages for an array
        check_array(opened.values, ensure_all_finite=False)
    return read_table(opened, "X")
