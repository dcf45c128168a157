"""The public estimators: they check their arguments, prepare the sample and pick the method."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from entrospan._data.options import Seed
from entrospan._data.tables import Table, read_table, read_two_tables, require_columns
from entrospan._rounding import Resolution, in_column_order
from entrospan.estimators._estimate import Estimate
from entrospan.estimators._learned import mutual_information
from entrospan.estimators._request import Request
from entrospan.estimators._sample import (
    MAX_COLUMNS,
    Sample,
    clean,
    require_full_rank,
    without_repeats,
)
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
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi entropy of the density that the points were drawn from.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
        Independent points with a density: at least 8, and at least d + 3.
    order : float in (0, 1], or a list of them
        1 gives Shannon's entropy. Lower orders weigh the tails more. A list reuses one tree.
    trim : float in [0, 1)
        Leave out this share of the mass, the sparsest, and rescale the rest to a density.
    method : {"auto", "paper"}
        "paper" is equation (4) of Hero and Michel as it stands, with its bias.
    resolution : "auto", float or one float for each column
        The step to which values were rounded, 0 if they were not. A list follows the columns of
        `x`, and a dict or a series is matched by name.
    rng : int or numpy.random.Generator
        Seeds the spreading of rounded values, and the division into clusters.
    workers : int, optional
        The most threads to use. Results never depend on it.

    Returns
    -------
    Estimate
        In nats.

    Examples
    --------
    >>> import numpy as np
    >>> import entrospan as es
    >>> x = np.random.default_rng(0).uniform(0, np.e, size=(4000, 3))
    >>> round(es.renyi_entropy(x).value, 1)
    3.0
    """
    request = Request(order, trim, method, rng, workers)
    sample = _clean(read_table(x, most_columns=MAX_COLUMNS), resolution, "x")
    return request.collect(request.entropy(sample.continuous(request.draw)))


def renyi_divergence(
    x: ArrayLike,
    reference: Any,
    *,
    order: ArrayLike = 0.5,
    trim: float = 0.0,
    method: Method = "auto",
    resolution: Resolution = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi divergence of the points' density from a reference.

    Parameters
    ----------
    x : array-like of shape (n, d) or (n,)
    reference : distribution, or array-like of shape (m, d)
        Anything that `entrospan.reference.as_reference` takes, or a sample of any size.
    order : float in (0, 1], or a list of them
        1 gives the Kullback-Leibler divergence KL(x || reference), which is infinite if a point
        lies outside the reference's support. Lower orders count only the mass inside.
    trim : float in [0, 1)
        Leave out this share of the mass: first wild points, then what is sparsest relative to the
        reference. A perfect match then reads ``-log(1 - trim)``.
    method, resolution, rng, workers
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
    request = Request(order, trim, method, rng, workers)
    if not is_sample(reference):
        table = read_table(x, most_columns=MAX_COLUMNS)
        reference = as_reference(reference)
        sample = _clean(matched_to(reference, table, "x"), resolution, "x")
        scores = sample.normal_scores(reference, request.draw)
        return request.collect(request.divergence(scores, reference._saturated_rows(scores)))
    if request.by_paper:
        raise ValueError("method='paper' needs a distribution as the reference, not a sample")
    first, second = read_two_tables(x, reference, ("x", "reference"), MAX_COLUMNS)
    steps = in_column_order(resolution, first.points.shape[1], second.columns, first.given)
    points = clean(first.points, steps, "x", second.columns).continuous(request.draw)
    others = clean(second.points, steps, "reference", second.columns).continuous(request.draw)
    return request.collect(request.divergence_from_sample(points, others))


def renyi_mutual_information(
    x: ArrayLike,
    y: ArrayLike,
    *,
    order: ArrayLike = 0.5,
    resolution: Resolution = "auto",
    rng: Seed = 0,
    workers: int | None = None,
) -> Estimate:
    """Estimate the Rényi divergence of the joint density from the product of the marginals.

    Parameters
    ----------
    x, y : array-like of shape (n,) or (n, d)
        Paired observations of two scalar or vector variables. Rows are paired by position.
    order : float in (0, 1], or a list of them
        1 gives Shannon's mutual information.
    resolution : "auto", float or one float for each column of `x` and then of `y`
    rng, workers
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
    request = Request(order, 0.0, "auto", rng, workers)
    tables = {
        name: read_table(given, name, most_columns=MAX_COLUMNS)
        for name, given in (("x", x), ("y", y))
    }
    first, second = (table.points for table in tables.values())
    if len(first) != len(second):
        raise ValueError(f"x has {len(first)} rows, but y has {len(second)}: they must be paired")
    labels = tuple(
        f"{name}[{label}]"
        for name, table in tables.items()
        for label in table.columns or range(table.points.shape[1])
    )
    require_columns(len(labels), MAX_COLUMNS, "(x, y)")
    x_names, y_names = (table.given for table in tables.values())
    steps = in_column_order(resolution, len(labels), x_names and y_names and x_names + y_names)
    sample = without_repeats(np.hstack([first, second]), steps, "(x, y)", labels)
    joint = sample.continuous(request.draw)
    # Two rounded variables that always agree share a finite amount, so spreading comes first.
    require_full_rank(joint, "(x, y)", labels)
    variables = np.hsplit(joint, [first.shape[1]])
    return request.collect(
        mutual_information(variables, request.orders, request.draw, request.workers)
    )


def _clean(table: Table, resolution: Resolution, name: str) -> Sample:
    steps = in_column_order(resolution, table.points.shape[1], table.columns, table.given)
    return clean(table.points, steps, name, table.columns)
