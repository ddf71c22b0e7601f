"""The tables, panels, answer graph, notes and display settings of a multiplication run."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display
from knownet.core.panels import GridPanel, TablePanel
from knownet.graphs.arrays import GraphArrays, to_object_array
from knownet.graphs.timeline import Timeline
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.equations import Float32Array
from knownet.models.multiplication.problems import format_problem
from knownet.models.multiplication.trials import Trials

REFERENCE = (
    "Christianson, G. B., & Becker, S. (1998). A model for associative multiplication. "
    "Advances in Neural Information Processing Systems, 11, 17–23."
)

_CORRECT_COLOR, _ERROR_COLOR = "#8fa1b3", "#d55e00"


def build_tables(test: Trials) -> dict[str, pd.DataFrame]:
    """Return `test` by trial, by problem and by type of error."""
    return {"trials": test.table, "problems": test.problems, "error_types": test.error_types}


def build_times_table_panel(tests: Mapping[int, Trials]) -> GridPanel:
    """Return a grid of each problem's error rate and commonest answer, for `tests` by step."""
    tally = next(iter(tests.values())).tally
    rows, row = np.unique(tally.a, return_inverse=True)
    columns, column = np.unique(tally.b, return_inverse=True)
    values = np.full((len(tests), len(rows), len(columns)), np.nan)
    texts = np.full(values.shape, "", dtype=object)
    for frame, test in enumerate(tests.values()):
        values[frame, row, column] = test.percent_wrong / 100
        texts[frame, row, column] = test.tally.commonest_answer.astype(str)
    return GridPanel(
        "Times table",
        "Each cell has the answer given most often. The bluer it is, the more trials were wrong.",
        [f"{a} ×" for a in rows],
        list(map(str, columns)),
        list(tests),
        values,
        texts.tolist(),
        ("always right", "always wrong"),
    )


def build_error_panel(test: Trials) -> TablePanel:
    """Return the errors of `test` by type, beside those of adults and of chance."""
    table = test.error_types.round(1)
    columns = {
        "Type": taxonomy.OUTCOME_LABELS,
        "Such as 4 × 7 =": [21, 29, 25, 17, 11],
        "Errors": table["errors"],
        "Model, %": table["percent"],
        "Adults, %": table["human_percent"],
        "Chance, %": table["chance_percent"],
    }
    description = (
        "At the end of training. Adults are those of Girelli et al. (1996). Chance gives another "
        "problem's answer, and so makes many operand errors too."
    )
    return TablePanel("Types of error", description, pd.DataFrame(columns))


def build_answer_graph(test: Trials) -> GraphArrays:
    """Return a graph that links each problem to its answers, weighted by share of trials.

    A link's ``kind`` is its outcome, and errors have a distinct ``color``. A node's
    ``strength`` is the summed weight of its links.
    """
    tally = test.tally
    responses, response_counts = np.unique(
        [test.a, test.b, test.correct, test.answer], axis=1, return_counts=True
    )
    problems = list(map(format_problem, tally.a, tally.b, strict=False))
    answers = np.union1d(tally.correct, test.answer)
    problem_index = {name: i for i, name in enumerate(problems)}
    source = np.array([problem_index[format_problem(a, b)] for a, b in responses[:2].T])
    target = len(problems) + np.searchsorted(answers, responses[3])
    weight = response_counts / tally.trials[source]
    kinds = np.where(np.isin(answers, tally.correct), "taught answer", "other answer").tolist()
    node_count = len(problems) + len(answers)
    node_data = {
        "kind": to_object_array(["problem"] * len(problems) + kinds),
        "strength": np.bincount(np.concatenate([source, target]), np.tile(weight, 2), node_count),
    }
    a, b, correct, answer = responses
    outcomes = taxonomy.classify_outcomes(a, b, correct, answer, test.tables)
    link_data = {
        "kind": to_object_array(taxonomy.OUTCOMES[i] for i in outcomes),
        "color": to_object_array(
            _CORRECT_COLOR if i == taxonomy.CORRECT else _ERROR_COLOR for i in outcomes
        ),
    }
    nodes = [*problems, *map(str, answers)]
    return GraphArrays(nodes, source, target, weight, True, False, node_data, link_data)


def build_answer_timeline(tests: Mapping[int, Trials]) -> Timeline:
    """Return the answer graphs of `tests`, which are keyed by step, as a timeline."""
    return Timeline.from_frames(list(map(build_answer_graph, tests.values())), list(tests))


def build_notes(operand_weights: Float32Array, code: Float32Array) -> list[str]:
    """Return a note if `operand_weights` misclassify the noise-free `code` of any digit."""
    winners = (operand_weights @ code.T).argmax(axis=1)
    misread_digits = np.flatnonzero((winners != np.arange(len(code))).any(axis=0))
    if not len(misread_digits):
        return []
    return [f"This pupil misreads {' and '.join(map(str, misread_digits))} even without noise."]


def build_display(title: str, trial_count: int, test_interval: int) -> Display:
    """Return the titles, charts and file descriptions of a run."""
    main = Display(
        title=title,
        subtitle="A simulated pupil: associative multiplication",
        step="iteration",
        learner="pupil",
        size_by="mean_activity",
        charts={
            "errors": Chart(
                "Errors", f"In {trial_count} trials, every {test_interval} iterations."
            ),
            "operand_errors": Chart("Operand errors", "Right, but for one operand: 4 × 7 = 21."),
            "close_miss_errors": Chart("Close misses", "Within a tenth: 4 × 7 = 29."),
            "squared_error": Chart("Training error", "Half the summed squared error."),
        },
        reference=REFERENCE,
        files={
            "trials.csv": "Each answer of the final test, with its type of error",
            "problems.csv": "How often each problem was missed",
            "error_types.csv": "The types of error, beside adults and chance",
        },
    )
    subtitle = "Problems and the answers given: errors, in orange, fade with practice"
    answers = replace(main, subtitle=subtitle, size_by="strength", charts={})
    return replace(main, timelines={"answers": answers})
