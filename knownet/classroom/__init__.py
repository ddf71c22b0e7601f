"""Tools for teaching: lessons, concept-map grading and the interactive explorer."""
