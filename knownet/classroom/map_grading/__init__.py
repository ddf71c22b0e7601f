"""Comparison of a class's concept maps with one or more reference maps."""
