"""Estimate a divergence whose true value is known, then look for change in real measurements."""

import numpy as np
from sklearn.datasets import load_breast_cancer

import entrospan as es
from entrospan.outliers import KMSTOutlierDetector

rng = np.random.default_rng(1)
shift = np.array([1.0, 0.5])
points = shift + rng.standard_normal((5000, 2))
reference = es.reference.Gaussian(mean=[0, 0], cov=np.eye(2))

print(es.emst(points))
for order in (0.5, 1.0):
    estimate = es.renyi_divergence(points, reference, order=order)
    low, high = estimate.confidence_interval()
    true_value = order * shift @ shift / 2
    print(
        f"Divergence of order {order}: {estimate.value:.3f} nats "
        f"(95% interval {low:.3f} to {high:.3f}); true value {true_value:.3f}"
    )

# Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian: 30 measurements of the
# cell nuclei in each of 569 biopsies.
biopsies, is_benign = load_breast_cancer(return_X_y=True)
known, benign = np.split(rng.permutation(biopsies[is_benign == 1]), [200])
malignant = biopsies[is_benign == 0]

print(f"\nNew biopsies, against {len(known)} benign ones")
detector = KMSTOutlierDetector(contamination=0.05, novelty=True).fit(known)
for name, batch in (("benign", benign), ("malignant", malignant)):
    pvalue = es.two_sample_test(known, batch).pvalue
    flagged = np.mean(detector.predict(batch) == -1)
    print(
        f"{len(batch)} {name}: a change {'is' if pvalue <= 0.01 else 'is not'} found "
        f"(p = {pvalue:.4f}), and the outlier detector flags {flagged:.1%}"
    )
