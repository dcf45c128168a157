"""Invertible maps, and divisions into clusters, that bring points close to a Gaussian."""
