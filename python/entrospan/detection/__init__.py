"""Tests and alarms: has the data left its reference distribution?"""

from entrospan.detection._detections import Detections
from entrospan.detection._detector import Detector
from entrospan.detection._goodness_of_fit import goodness_of_fit
from entrospan.detection._results import HypothesisResult
from entrospan.detection._two_sample import two_sample_test

__all__ = ["Detections", "Detector", "HypothesisResult", "goodness_of_fit", "two_sample_test"]
