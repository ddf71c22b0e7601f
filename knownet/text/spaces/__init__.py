"""Semantic spaces: the default space, LSA, word vectors and similarities."""
