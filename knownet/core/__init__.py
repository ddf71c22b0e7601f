"""Base classes of every model: parameters, network state, learner, simulation and result."""
