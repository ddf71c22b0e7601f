"""Fit a model's parameters to human data or to a loss function, with cross-validation."""
