"""Rényi entropy, divergence and mutual information, with error bars."""

from entrospan.estimators._api import renyi_divergence, renyi_entropy, renyi_mutual_information
from entrospan.estimators._bayes_error import bayes_error_bounds
from entrospan.estimators._columnwise import mutual_information_scores, pairwise_mutual_information
from entrospan.estimators._dimension import intrinsic_dimension
from entrospan.estimators._uncertainty import Estimate

__all__ = [
    "Estimate",
    "bayes_error_bounds",
    "intrinsic_dimension",
    "mutual_information_scores",
    "pairwise_mutual_information",
    "renyi_divergence",
    "renyi_entropy",
    "renyi_mutual_information",
]
