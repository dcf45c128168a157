"""Estimate how far a sample is from a reference, and compare with the true divergence."""

import numpy as np

import entrospan as es

shift = np.array([1.0, 0.5])
points = shift + np.random.default_rng(1).standard_normal((5000, 2))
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
