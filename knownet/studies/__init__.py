"""Studies that run models many times, or set them against human data."""
