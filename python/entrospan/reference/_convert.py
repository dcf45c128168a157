"""Recognising the objects that users give as a reference, without importing their libraries."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from entrospan._data.containers import is_container
from entrospan.reference._base import Reference
from entrospan.reference._elliptical import Gaussian, StudentT
from entrospan.reference._independent import Independent
from entrospan.reference._mixture import GaussianMixture


def as_reference(distribution: Any) -> Reference:
    """Return `distribution` as a `Reference`.

    Parameters
    ----------
    distribution : object
        A `Reference`; a continuous SciPy distribution, frozen or new style; a list or dict of
        those, one for each column; a frozen multivariate normal or t; or a fitted scikit-learn
        ``GaussianMixture``.

    Examples
    --------
    >>> from scipy import stats
    >>> from entrospan.reference import as_reference
    >>> as_reference(stats.multivariate_normal([0, 0, 0]))
    Gaussian(dim=3)
    """
    if isinstance(distribution, Reference):
        return distribution
    if is_sample(distribution):
        raise TypeError("a distribution is needed here, not a sample of points")
    if isinstance(distribution, list | tuple | np.ndarray | Mapping):
        return Independent(distribution)
    if hasattr(distribution, "cov_object"):
        return Gaussian(distribution.mean, distribution.cov)
    if hasattr(distribution, "shape_info"):
        return StudentT(distribution.loc, distribution.shape, float(distribution.df))
    if hasattr(distribution, "covariance_type"):
        return _from_fitted_mixture(distribution)
    if hasattr(distribution, "support") or hasattr(distribution, "pmf"):
        return Independent([distribution])
    raise TypeError(
        f"cannot use {type(distribution).__name__} as a reference: give a class of "
        "entrospan.reference, a continuous SciPy distribution or a list of them, a frozen "
        "multivariate normal or t, or a fitted scikit-learn GaussianMixture"
    )


def is_sample(reference: Any) -> bool:
    """Say whether `reference` is an array or frame of points, rather than a distribution.

    Examples
    --------
    >>> from scipy import stats
    >>> from entrospan.reference import is_sample
    >>> is_sample([[0.1, 0.2], [0.3, 0.4]]), is_sample([stats.norm(), stats.expon()])
    (True, False)
    """
    if isinstance(reference, Mapping):
        return bool(reference) and not any(map(_is_distribution, reference.values()))
    if isinstance(reference, list | tuple | deque) or (
        isinstance(reference, np.ndarray) and reference.dtype == object and reference.ndim == 1
    ):
        return not any(map(_is_distribution, islice(reference, 1)))
    return not _is_distribution(reference) and is_container(reference)


def _is_distribution(item: Any) -> bool:
    return isinstance(item, Reference) or callable(getattr(item, "cdf", None))


def _from_fitted_mixture(model: Any) -> GaussianMixture:
    if not hasattr(model, "covariances_"):
        raise ValueError(f"the {type(model).__name__} given as a reference has not been fitted")
    covariances = model.covariances_
    if model.covariance_type == "tied":
        covariances = [covariances] * len(model.weights_)
    mixture = GaussianMixture(model.weights_, model.means_, covariances)
    if hasattr(model, "feature_names_in_"):
        mixture.columns = tuple(model.feature_names_in_)
    return mixture
