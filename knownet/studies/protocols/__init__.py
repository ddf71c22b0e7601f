"""Scoring of written recall protocols against the units of a text."""
