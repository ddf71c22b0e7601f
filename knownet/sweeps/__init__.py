"""Parameter sweeps: a grid of settings times replicates, on one machine or a cluster."""
