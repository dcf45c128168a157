"""The three Rényi estimators: each reads its tables, picks distinct rows and estimates."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan._data.arrays import FloatArray
from entrospan._data.options import Seed
from entrospan._data.resolution import Resolution, stated_steps
from entrospan._data.serial import TimeSeries
from entrospan._data.tables import read_table, require_columns
from entrospan._data.ties import local_cells
from entrospan.estimators._information import Variable, mutual_information
from entrospan.estimators._one_sample import divergence, entropy
from entrospan.estimators._request import Request
from entrospan.estimators._rows import MAX_COLUMNS, distinct_rows, read_pair, read_samples
from entrospan.estimators._sample import (
    continuous,
    require_density,
)
from entrospan.estimators._two_sample import divergence_between
from entrospan.estimators._uncertainty import Estimate
from entrospan.reference import as_reference, is_sample
from entrospan.reference._base import matched_to

Method = Literal["auto", "paper"]


def renyi_entropy(
    x: ArrayLike,
    *,
    order: ArrayLike = 0.5,
    trim: float = 0.0,
    method: Method = "auto",
    resolution: Resolution = "auto",
    time_series: TimeSeries = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi entropy of the density that the points were drawn from.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
        Points with a density: at least 8, and at least d + 3. Repeated rows are weights.
    order : float in (0, 1], or a list of them
        1 gives Shannon's entropy. Lower orders weigh the tails more. A list reuses one tree.
    trim : float in [0, 1)
        Leave out this share of the mass, the sparsest, and rescale the rest to a density.
    method : {"auto", "paper"}
        "paper" is equation (4) of Hero and Michel as it stands, with its bias.
    resolution : "auto", float or one float for each column
        The step to which values were rounded, 0 if they were not. A list follows the columns of
        `x`, and a dict or a series is matched by name.
    time_series : "auto" or bool
        Whether each row depends on those before it, which widens the interval and leaves the
        value alone. "auto" looks for that in the rows as given.
    rng : int or numpy.random.Generator
        Seeds the dequantising of rounded values, and the division into clusters.
    workers : int, optional
        The most threads to use. Results never depend on it.

    Returns
    -------
    Estimate
        In nats.

    References
    ----------
    A. Hero and O. Michel, "Estimation of Rényi Information Divergence via Pruned Minimal Spanning
    Trees".

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x = np.random.default_rng(0).uniform(0, np.e, size=(4000, 3))
    >>> round(es.renyi_entropy(x).value, 1)
    3.0
    """
    request = Request(order, rng, workers, trim, method)
    table = read_table(x, most_columns=MAX_COLUMNS)
    steps = stated_steps(resolution, table.points.shape[1], table.columns, table.given)

    def estimator(points: FloatArray) -> list[Estimate]:
        return entropy(continuous(points, steps, request.rng, "x", table.columns), request)

    rows = distinct_rows(table.points, "x", time_series, request.rng)
    return request.run(estimator, rows, least=-np.inf)


def renyi_divergence(
    x: ArrayLike,
    reference: Any,
    *,
    order: ArrayLike = 0.5,
    trim: float = 0.0,
    method: Method = "auto",
    resolution: Resolution = "auto",
    time_series: TimeSeries = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi divergence of the points' density from a reference.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
    reference : distribution, or array-like of shape (m, d)
        Anything that `entrospan.reference.as_reference` takes, or a sample of any size. Two
        samples may hold categories, atoms and missing values.
    order : float in (0, 1], or a list of them
        1 gives the Kullback-Leibler divergence KL(x || reference), which is infinite if a point
        lies outside the reference's support. Lower orders count only the mass inside.
    trim : float in [0, 1)
        Leave out this share of the mass: first gross outliers, then what is sparsest relative to
        the reference. A perfect match then reads ``-log(1 - trim)``.
    method, resolution, time_series, rng, workers
        As for `renyi_entropy`. "paper" needs a distribution as the reference.

    Returns
    -------
    Estimate
        In nats. It is not clipped, so it can dip below 0.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x = np.random.default_rng(0).normal([2, 0], size=(20_000, 2))
    >>> es.renyi_divergence(x, es.reference.Gaussian([0, 0], 1), order=[0.5, 1]).value.round(1)
    array([1., 2.])
    """
    request = Request(order, rng, workers, trim, method)
    if is_sample(reference):
        if request.by_paper:
            raise ValueError("method='paper' needs a distribution as the reference, not a sample")
        samples = read_samples(
            x, reference, ("x", "reference"), resolution, time_series, request.rng
        )
        return request.run(partial(divergence_between, request=request), *samples)

    table = read_table(x, most_columns=MAX_COLUMNS)
    reference = as_reference(reference)
    table = matched_to(reference, table, "x")
    steps = stated_steps(resolution, reference.dim, table.columns, table.given)

    def estimator(points: FloatArray) -> list[Estimate]:
        require_density(points, "x", table.columns)
        cells = local_cells(points, steps)
        scores = reference.unchecked_scores(reference.dequantise(points, cells, request.rng))
        # A density gives an atom no mass, any more than a point outside its support.
        scores = np.where(cells.is_atom, np.inf, scores)
        return divergence(scores, reference._saturated_rows(scores), request)

    return request.run(estimator, distinct_rows(table.points, "x", time_series, request.rng))


def renyi_mutual_information(
    x: ArrayLike,
    y: ArrayLike,
    *,
    order: ArrayLike = 0.5,
    resolution: Resolution = "auto",
    time_series: TimeSeries = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi divergence of the joint density from the product of the marginals.

    Parameters
    ----------
    x, y : array-like of shape (n,) or (n, d)
        Paired observations of two scalar or vector variables. Rows are paired by position.
        Columns may hold numbers, flags or labels of any type.
    order : float in (0, 1], or a list of them
        1 gives Shannon's mutual information.
    resolution : "auto", float or one float for each column of `x` and then of `y`
        Values are taken as they are, unless this states steps to round them to.
    time_series, rng, workers
        As for `renyi_entropy`.

    Returns
    -------
    Estimate
        In nats. It is not clipped, so it can dip below 0.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 10_000))
    >>> round(es.renyi_mutual_information(x, np.exp(x + noise / 2), order=1).value, 1)
    0.8
    """
    request = Request(order, rng, workers)
    first, second = read_pair(x, y, "x", MAX_COLUMNS)
    points, split = np.hstack([first.points, second.points]), first.points.shape[1]
    require_columns(points.shape[1], MAX_COLUMNS, "(x, y)")
    labels = first.given and second.given and first.given + second.given
    if (steps := stated_steps(resolution, points.shape[1], labels)) is not None:
        cells = np.rint((points - points.min(axis=0)) / np.where(steps > 0, steps, 1))
        points = np.where(steps > 0, cells, points)

    def estimator(pairs: FloatArray) -> list[Estimate]:
        variables = Variable(pairs.T[:split], request.rng), Variable(pairs.T[split:], request.rng)
        return mutual_information(*variables, request)

    return request.run(estimator, distinct_rows(points, "(x, y)", time_series, request.rng))
