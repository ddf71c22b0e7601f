"""The table of lessons. Importing it imports no model."""

from dataclasses import dataclass, field

from knownet.errors import ParameterError
from knownet.utils.names import normalize_name


@dataclass(frozen=True)
class Lesson:
    """The description of a lesson.

    Parameters
    ----------
    name : str
        The name that `make_lesson` accepts.
    title : str
        The heading of the worksheet.
    aims : tuple of str
        The learning objectives.
    entry_point : str
        The function that fills a worksheet, as ``"module:function"``.
    """

    name: str
    title: str
    aims: tuple[str, ...]
    entry_point: str = field(repr=False)

    @property
    def number(self) -> int:
        """The 1-based position of the lesson in the course."""
        return _LESSONS.index(self) + 1


_LESSONS = (
    Lesson(
        "small-worlds",
        "Degree, clustering and small worlds",
        (
            "Work out a node's degree and clustering by hand.",
            "Explain why a few shortcuts make a large world small.",
            "Judge a measurement against random networks.",
        ),
        "knownet.classroom.lessons.topics.small_worlds:fill_sheet",
    ),
    Lesson(
        "hubs",
        "Preferential attachment and hubs",
        (
            "Apply the rule by which the rich get richer.",
            "Tell a network with hubs from one that merely grew.",
            "Find the hubs among the words of a text.",
        ),
        "knownet.classroom.lessons.topics.hubs:fill_sheet",
    ),
    Lesson(
        "priming",
        "Spreading activation and priming",
        (
            "Follow activation through a network, a step at a time.",
            "Explain how one word prepares us for another, even with no link between them.",
            "Say what is left of a prime after a long time.",
        ),
        "knownet.classroom.lessons.topics.priming:fill_sheet",
    ),
    Lesson(
        "landscape",
        "The reading landscape and inference",
        (
            "Read a landscape of activation: what is on a reader's mind, and when.",
            "Explain how a word becomes active without being read.",
            "Test an inference against a control, and a model against a simpler one.",
        ),
        "knownet.classroom.lessons.topics.landscape:fill_sheet",
    ),
    Lesson(
        "misconceptions",
        "Misconceptions and conceptual change",
        (
            "Describe a text and a belief as one network of propositions.",
            "Explain why reading the truth may leave a false belief standing.",
            "Find the tipping point of a class, and move it.",
        ),
        "knownet.classroom.lessons.topics.misconceptions:fill_sheet",
    ),
    Lesson(
        "concept-maps",
        "Order and flux in concept maps",
        (
            "Work out the flux around a concept by hand.",
            "Relate flux and clustering to how far back a learner reaches.",
            "Tell what depends on the links from what depends on their order.",
        ),
        "knownet.classroom.lessons.topics.concept_maps:fill_sheet",
    ),
    Lesson(
        "times-table",
        "Times-table errors",
        (
            "Sort wrong answers into the five types of error.",
            "Compare a model with people and with chance.",
            "Find out why large problems are harder, by changing the model.",
        ),
        "knownet.classroom.lessons.topics.times_table:fill_sheet",
    ),
    Lesson(
        "fluency",
        "A network from one minute of words",
        (
            "Turn lists of words into a network.",
            "Explain why the rule for a link changes the network.",
            "Test whether the order of the words carries meaning.",
        ),
        "knownet.classroom.lessons.topics.fluency:fill_sheet",
    ),
)


def list_lessons() -> list[Lesson]:
    """Return the available lessons.

    Returns
    -------
    list of Lesson
        The lessons in course order, each with ``name``, ``title``, ``aims`` and ``number``.

    Examples
    --------
    >>> list_lessons()[1].name
    'hubs'
    """
    return list(_LESSONS)


def find_lesson(name: str | int) -> Lesson:
    """Return the lesson whose name or number is `name`."""
    normalized_name = normalize_name(str(name).replace("_", " ")).replace(" ", "-")
    for lesson in _LESSONS:
        if normalized_name in (lesson.name, str(lesson.number)):
            return lesson
    lesson_names = ", ".join(lesson.name for lesson in _LESSONS)
    raise ParameterError(f"there is no lesson {name!r}; there are {lesson_names}")
