"""Segmentation of prose into cycles and units, propositions, and semantic spaces."""
