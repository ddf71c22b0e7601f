"""Sentences, lemmas, clauses and propositions from a spaCy pipeline (the extra ``parser``)."""
