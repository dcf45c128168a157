"""Rényi entropy, divergence and mutual information, with error bars."""

from entrospan.estimators._estimate import Estimate
from entrospan.estimators._functions import (
    renyi_divergence,
    renyi_entropy,
    renyi_mutual_information,
)

__all__ = ["Estimate", "renyi_divergence", "renyi_entropy", "renyi_mutual_information"]
