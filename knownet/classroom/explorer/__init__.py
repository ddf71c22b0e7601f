"""A web page, served on loopback, that reruns a model when a parameter changes."""
