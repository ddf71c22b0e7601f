"""The result directory of a run, and its pages."""
