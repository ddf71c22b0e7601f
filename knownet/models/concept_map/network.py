"""A student's concept map."""

from string import ascii_uppercase

from knownet.core.network import MatrixNetwork
from knownet.graphs.arrays import Ints


class ConceptMap(MatrixNetwork):
    """A directed network of the concepts "1", "2", …, each hidden until it is introduced.

    Parameters
    ----------
    modules : numpy.ndarray
        The module index of each concept.
    """

    def __init__(self, modules: Ints) -> None:
        names = {str(i + 1): _format_module_name(m) for i, m in enumerate(modules.tolist())}
        super().__init__(names, directed=True)
        self.present[:] = False
        self.tags["module"] = dict(names.items())
        self.tags["kind"] = {concept: f"module {name}" for concept, name in names.items()}

    def add_concept(self, concept: int, ancestors: list[int]) -> None:
        """Introduce the concept with index `concept`, and link each of `ancestors` to it."""
        self.present[concept] = True
        self.weights[ancestors, concept] = 1


def _format_module_name(index: int) -> str:
    """Return the name of module `index`: A to Z, then A2 and so on."""
    repetition, letter = divmod(index, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(repetition + 1) if repetition else "")
