"""Tests and alarms: has the data left its reference distribution?"""

from entrospan.detection._detector import Detector
from entrospan.detection._hypothesis import goodness_of_fit, two_sample_test
from entrospan.detection._results import Detections, HypothesisResult

__all__ = ["Detections", "Detector", "HypothesisResult", "goodness_of_fit", "two_sample_test"]
