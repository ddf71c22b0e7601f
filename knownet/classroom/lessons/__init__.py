"""Worksheets whose keys are computed by running the models, and their marking."""
