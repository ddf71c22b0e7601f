"""Comparison of several texts, each read by the same simulated readers."""
