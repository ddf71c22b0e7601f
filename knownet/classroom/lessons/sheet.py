"""The builder for one variant of a lesson: its worksheet, its data files and its key."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from inspect import cleandoc
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from knownet.classroom.lessons.questions import Question
from knownet.graphs.arrays import to_graph_arrays
from knownet.graphs.rewiring import rewire_links
from knownet.io.graphs.gexf.writer import write_gexf
from knownet.io.tables.csv_writer import write_csv
from knownet.plot import styles

_ANSWER_FORMATS = ("a whole number", "1 decimal", "2 decimals", "3 decimals")


class Block(NamedTuple):
    """An element of the worksheet. `text` is Markdown, and `detail` depends on `kind`."""

    kind: str
    text: str
    detail: object = None


class Part(NamedTuple):
    """A numbered section of the worksheet."""

    stage: str
    title: str
    minutes: int
    blocks: list[Block]


class Sheet:
    """A worksheet and its key, which a lesson's ``fill_sheet`` builds in reading order.

    Attributes
    ----------
    parts : list of Part
        The sections of the worksheet. They contain no answers.
    files : dict of str to str
        The description of each file in `directory`, by file name.
    questions : list of Question
        The automatically marked questions.
    discussion : list of tuple
        The prompt and a model answer for each open question.
    key_figure : Block or None
        The figure that the key shows.
    class_lists : list of list of str, or None
        The anonymised fluency lists of the class, if the teacher gave any.
    attribution : str
        The sentence in the worksheet's footer on the origin of its material.
    """

    def __init__(
        self, directory: Path, rng: np.random.Generator, class_lists: list[list[str]] | None = None
    ) -> None:
        self.directory, self.rng, self.class_lists = directory, rng, class_lists
        self.attribution = "The texts and word lists are model-written."
        self.parts: list[Part] = []
        self.files: dict[str, str] = {}
        self.questions: list[Question] = []
        self.discussion: list[tuple[str, str]] = []
        self.key_figure: Block | None = None

    def choose[Item](self, options: Sequence[Item]) -> Item:
        """Return a random element of `options`."""
        return options[int(self.rng.integers(len(options)))]

    def choose_seed(self) -> int:
        """Return a three-digit seed for a command on the worksheet."""
        return self.choose(range(100, 1000))

    def add_graph(self, name: str, description: str, graph: nx.Graph) -> nx.Graph:
        """Write `graph` as GEXF, and return it with the string node ids of that file."""
        styled_graph = styles.apply_node_styles(to_graph_arrays(graph, edge_data=True), None)
        sizes = {"size": np.full(len(graph), 14.0)}  # uniform, so that size reveals no answer
        write_gexf(
            replace(styled_graph, node_data={**styled_graph.node_data, **sizes}),
            self.register_file(name, description),
        )
        return nx.relabel_nodes(graph, str)

    def rewire_graph(self, graph: nx.Graph) -> nx.Graph:
        """Return a random graph with the nodes and degrees of `graph`."""
        return rewire_links(to_graph_arrays(graph), self.rng).to_networkx()

    def add_file(self, name: str, description: str, content: str | pd.DataFrame) -> Path:
        """Write a text or a table into the handout, and return its path."""
        path = self.register_file(name, description)
        if isinstance(content, str):
            path.write_text(cleandoc(content) + "\n", encoding="utf-8")
        else:
            write_csv(content, path)
        return path

    def register_file(self, name: str, description: str) -> Path:
        """List a file on the worksheet, and return its path in the handout."""
        self.files[name] = description
        return self.directory / name

    def start_part(self, stage: str, title: str, minutes: int) -> None:
        """Start a section with a planned duration in `minutes`."""
        self.parts.append(Part(stage, title, minutes, []))

    def add_text(self, text: str) -> None:
        """Append Markdown `text` to the current section."""
        self._add_block("text", text)

    def ask_prediction(self, prompt: str, answer: str, line_count: int = 1) -> None:
        """Append the open question that precedes the first command."""
        self.ask_open_question(f"Before you run anything: {prompt}", answer, line_count)

    def start_null_model_part(self, title: str, minutes: int, text: str) -> None:
        """Start the section that compares the result with a null model."""
        self.start_part("Null model", title, minutes)
        self.add_text(
            f"A **null model** shows what to expect without the cause that we test. {text}"
        )

    def start_gephi_part(
        self, title: str, minutes: int, *steps: str, alternative: str, introduction: str = ""
    ) -> None:
        """Start the section with numbered Gephi `steps` and an `alternative` without Gephi."""
        self.start_part("Gephi", title, minutes)
        numbered_steps = [f"{i}. {' '.join(step.split())}" for i, step in enumerate(steps, 1)]
        self.add_text(
            f"{introduction}\n\n*No Gephi? Skip the numbered steps.*\n\n"
            + "\n".join(numbered_steps)
        )
        self.add_text(f"**Without Gephi,** {' '.join(alternative.split())}")

    def start_student_data_part(
        self,
        title: str,
        minutes: int,
        filename: str,
        initial_content: str | pd.DataFrame,
        task: str,
        command: str,
    ) -> None:
        """Start the section in which students edit `filename` and run `command` on it."""
        self.add_file(filename, "a start for your own", initial_content)
        self.start_part("Your own", title, minutes)
        self.add_text(task)
        self.add_commands(f"{command} --out mine --force")

    def add_commands(self, *commands: str) -> None:
        """Append `commands`, each given without the leading ``knownet``."""
        self._add_block("commands", "", [f"knownet {command}" for command in commands])

    def add_table(self, *rows: Iterable[object]) -> None:
        """Append a table whose first row is the header."""
        self._add_block("table", "", [list(map(str, row)) for row in rows])

    def add_figure(self, caption: str, image_url: str) -> None:
        """Append a figure to the worksheet."""
        self._add_block("picture", caption, image_url)

    def set_key_figure(self, caption: str, image_url: str) -> None:
        """Set the figure that only the key shows."""
        self.key_figure = Block("picture", caption, image_url)

    def ask_open_question(self, prompt: str, answer: str, line_count: int = 2) -> None:
        """Append an open question with `line_count` blank lines; `answer` goes in the key."""
        self._add_block("open", prompt, line_count)
        self.discussion.append((cleandoc(prompt), cleandoc(answer)))

    def ask_number(
        self,
        topic: str,
        prompt: str,
        value: float,
        decimals: int,
        hint: str,
        *,
        tolerance: float = 0.0,
        percent: bool = False,
    ) -> None:
        """Append a numeric question.

        A count must be exact, and any other answer within one unit of its last decimal.
        `tolerance` widens that interval where `value` depends on the seed or the processor.
        """
        effective_tolerance = max(tolerance, 10.0**-decimals if decimals or percent else 0)
        question = Question("", topic, hint, float(value), decimals, effective_tolerance, percent)
        self._add_question(
            question, prompt, _ANSWER_FORMATS[decimals] + (", in %" if percent else "")
        )

    def ask_word(
        self,
        topic: str,
        prompt: str,
        correct_words: Iterable[str],
        hint: str,
        answer_format: str = "one word",
    ) -> None:
        """Append a question whose answer is any of `correct_words`."""
        self._add_question(
            Question("", topic, hint, words=tuple(correct_words)), prompt, answer_format
        )

    def _add_question(self, question: Question, prompt: str, answer_format: str) -> None:
        name = f"Q{len(self.questions) + 1}"
        self.questions.append(replace(question, id=name, hint=" ".join(question.hint.split())))
        self._add_block("question", prompt, (name, answer_format))

    def _add_block(self, kind: str, text: str, detail: object = None) -> None:
        self.parts[-1].blocks.append(Block(kind, cleandoc(text), detail))


def find_top_labels(values: pd.Series) -> list[str]:
    """Return the labels of the `values` within 0.5% of the maximum."""
    return [str(label) for label in values.index[values >= 0.995 * values.max()]]
