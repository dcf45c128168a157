"""Rényi entropy, drift detection and outlier rejection from pruned minimal spanning trees."""

from entrospan import reference
from entrospan._core import __version__ as __version__
from entrospan._core import instruction_set
from entrospan.detection import (
    Detections,
    Detector,
    HypothesisResult,
    goodness_of_fit,
    two_sample_test,
)
from entrospan.estimators import (
    Estimate,
    bayes_error_bounds,
    intrinsic_dimension,
    mutual_information_scores,
    pairwise_mutual_information,
    renyi_divergence,
    renyi_entropy,
    renyi_mutual_information,
)
from entrospan.trees import PruningPath, SpanningTree, emst, kmst, pruning_path, tree_lengths

__all__ = [
    "Detections",
    "Detector",
    "Estimate",
    "HypothesisResult",
    "PruningPath",
    "SpanningTree",
    "bayes_error_bounds",
    "emst",
    "goodness_of_fit",
    "instruction_set",
    "intrinsic_dimension",
    "kmst",
    "mutual_information_scores",
    "pairwise_mutual_information",
    "pruning_path",
    "reference",
    "renyi_divergence",
    "renyi_entropy",
    "renyi_mutual_information",
    "tree_lengths",
    "two_sample_test",
]
