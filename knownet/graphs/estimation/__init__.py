"""Estimation of a network from verbal fluency lists, and simulation of such lists."""
