"""Display options of a model. These are plain data, which the report renders."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Mention(NamedTuple):
    """The span ``text[start:end]`` of a passage that refers to `node`."""

    start: int
    end: int
    node: Hashable


@dataclass(frozen=True)
class Passage:
    """The input of one step, such as a sentence."""

    text: str
    mentions: tuple[Mention, ...] = ()
    paragraph: int = 0
    heading: bool = False


class Chart(NamedTuple):
    """The labels of the chart for a column of `Result.steps`.

    Parameters
    ----------
    title : str
        The title of the chart.
    help : str
        A one-line explanation of the measure.
    """

    title: str
    help: str


@dataclass(frozen=True)
class Display:
    """The titles and options for the report, the figures and the Gephi files.

    Parameters
    ----------
    title : str
        The name of the run, such as the title of its text.
    subtitle : str, optional
        A one-line description of the model.
    step : str, default "step"
        The model's term for a step.
    learner : str, default "learner"
        The model's term for a learner.
    size_by : str, default "strength"
        The node attribute that determines node size and label priority.
    passages : sequence of Passage, optional
        The input of each step.
    charts : mapping of str to Chart, optional
        The recorded columns to plot before the shared graph metrics.
    reference : str, optional
        The paper to cite.
    files : mapping of str to str, optional
        A short description of each model-specific output file, by file name.
    timelines : mapping of str to Display, optional
        The display options for each of `Learner.timelines`, by name.
    """

    title: str
    subtitle: str = ""
    step: str = "step"
    learner: str = "learner"
    size_by: str = "strength"
    passages: Sequence[Passage] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)
    reference: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    timelines: Mapping[str, Display] = field(default_factory=dict)
