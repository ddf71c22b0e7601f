"""Graph algorithms. This layer is independent of the models and of file formats."""
