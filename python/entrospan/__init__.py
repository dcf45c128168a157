"""Rényi entropy, drift detection and outlier rejection from pruned minimal spanning trees."""
