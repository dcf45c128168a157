"""The outlier detector as a scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from entrospan.outliers import KMSTOutlierDetector

POINTS = np.random.default_rng(0).normal([20, 900], [1, 30], size=(400, 2))
FRAME = pd.DataFrame(POINTS, columns=["heat", "pressure"])
LAWS = {"heat": stats.norm(20, 2), "pressure": stats.norm(900, 40)}


@parametrize_with_checks([KMSTOutlierDetector(), KMSTOutlierDetector(novelty=True)])
def test_conventions(estimator, check):
    check(estimator)


def test_in_a_pipeline():
    expected = KMSTOutlierDetector().fit_predict(POINTS)
    labelling = make_pipeline(StandardScaler(), KMSTOutlierDetector())
    np.testing.assert_array_equal(labelling.fit_predict(FRAME), expected)
    scoring = make_pipeline(StandardScaler(), KMSTOutlierDetector(novelty=True))
    np.testing.assert_array_equal(scoring.fit(FRAME).predict(FRAME), expected)


def test_novelty_chooses_the_methods():
    for name in ("predict", "score_samples", "decision_function"):
        assert not hasattr(KMSTOutlierDetector(), name)
    assert not hasattr(KMSTOutlierDetector(novelty=True), "fit_predict")


@pytest.mark.parametrize("background", [LAWS, FRAME * 1.01])
def test_columns_are_matched_by_name(background):
    detector = KMSTOutlierDetector(0.5, background, novelty=True)
    expected = clone(detector).fit(FRAME).scores_
    detector.fit(FRAME[["pressure", "heat"]])
    assert detector.feature_names_in_.tolist() == ["pressure", "heat"]
    np.testing.assert_allclose(detector.scores_, expected)
    np.testing.assert_allclose(detector.score_samples(FRAME), expected)
    with pytest.raises(ValueError, match="has the columns"):
        detector.fit(FRAME.rename(columns={"heat": "cold"}))


@pytest.mark.parametrize("background", [None, LAWS, POINTS[::2] + 0.1])
def test_a_fitted_detector_pickles(background):
    detector = KMSTOutlierDetector(0.3, background, novelty=True).fit(POINTS[:300])
    copy = pickle.loads(pickle.dumps(detector))
    np.testing.assert_array_equal(copy.score_samples(POINTS), detector.score_samples(POINTS))


def test_a_fitted_mixture_survives_cloning():
    mixture = GaussianMixture(2, random_state=0).fit(POINTS[:200])
    detector = KMSTOutlierDetector(background=mixture)
    twin = clone(make_pipeline(detector))[0]
    assert twin.background is not mixture
    np.testing.assert_array_equal(twin.fit(POINTS).scores_, detector.fit(POINTS).scores_)
    assert not hasattr(clone(detector), "scores_")


def test_feature_names_come_from_any_container_and_go_with_it():
    detector = KMSTOutlierDetector(novelty=True).fit(pa.Table.from_pandas(FRAME))
    assert detector.feature_names_in_.tolist() == ["heat", "pressure"]
    with pytest.warns(UserWarning, match="feature names"):
        detector.predict(POINTS)
    assert not hasattr(detector.fit(POINTS), "feature_names_in_")
    with pytest.warns(UserWarning, match="feature names"):
        detector.predict(FRAME)


@pytest.mark.parametrize("background", [LAWS, FRAME * 1.01])
def test_the_backgrounds_names_serve_a_fit_without_any(background):
    detector = KMSTOutlierDetector(0.5, background, novelty=True).fit(POINTS)
    found = detector.score_samples(FRAME[["pressure", "heat"]])
    np.testing.assert_array_equal(found, detector.score_samples(POINTS))
