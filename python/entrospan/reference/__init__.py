"""Reference distributions, and the change of variables that makes each one uniform."""

from entrospan.reference._base import Reference
from entrospan.reference._conditional import Conditional
from entrospan.reference._convert import as_reference, is_sample
from entrospan.reference._elliptical import Gaussian, StudentT
from entrospan.reference._independent import Independent, Uniform
from entrospan.reference._mixture import GaussianMixture

__all__ = [
    "Conditional",
    "Gaussian",
    "GaussianMixture",
    "Independent",
    "Reference",
    "StudentT",
    "Uniform",
    "as_reference",
    "is_sample",
]
