"""Times-table errors, with the model of Christianson and Becker (1998)."""

from typing import Any

import numpy as np

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet
from knownet.core.result import Result
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.model import Multiplication
from knownet.models.multiplication.reporting import build_answer_graph
from knownet.models.multiplication.trials import Trials

_LEARNER_COUNT = 6
# Training amplifies rounding differences between processors to a few errors per learner.
_ERROR_COUNT_TOLERANCE, _PERCENT_TOLERANCE, _SLOPE_TOLERANCE = 2.0, 2.0, 0.35
_ERROR_TYPE_ROWS = (
    ("operation", "The sum, not the product", 11),
    ("operand", "In the table of one of the two numbers, or operands (× 2 to × 9)", 21),
    ("close miss", "Off by at most 10% of the right answer", 29),
    ("table", "In some other table (2 × 2 to 9 × 9)", 25),
    ("non-table", "Anything else", 17),
)


def fill_sheet(sheet: Sheet) -> None:
    """Add questions that compare the model's error types with adults' and with chance."""
    _add_manual_part(sheet)
    seed = sheet.choose_seed()
    command = f"multiply --learners {_LEARNER_COUNT} --seed {seed}"
    magnitude_result, even_result = (
        Multiplication(learners=_LEARNER_COUNT, rng=seed, frames=2, code=code).run()
        for code in ("magnitude", "even")
    )
    trials, even_trials = (
        Trials.concatenate(_run_tests(magnitude_result)),
        Trials.concatenate(_run_tests(even_result)),
    )
    error_types = trials.error_types
    operand, close_miss = error_types.iloc[0], error_types.iloc[1]

    sheet.start_part("Predict", "How will a network go wrong?", 7)
    sheet.add_text("""The model pupil learns 32 problems by rote. It knows no arithmetic. It sees
        a digit only as a row of **units**, like lamps, of which a stretch is lit, with some random
        flicker. Then each problem is tested ten times.""")
    sheet.add_figure(
        "The code for each digit. Larger digits share more units with the next ones.",
        figures.draw_digit_code(magnitude_result.model.learner.digit_code),
    )
    sheet.ask_prediction(
        "which type of error will be the commonest? Will 2 × 4 or 7 × 8 go wrong more often?",
        f"""Here the commonest is
        *{taxonomy.OUTCOME_LABELS[error_types["percent"].argmax()].lower()}*. Large problems go
        wrong more often.""",
    )

    sheet.start_part("Run", f"Teach {_LEARNER_COUNT} pupils", 10)
    sheet.add_commands(f"{command} --out class")
    sheet.add_text("""It prints the errors, their types, and the **problem-size effect**: by how
        many percentage **points** errors rise when one of the two numbers is 1 larger. Its note on
        8 × 9 is about a quirk of the original study, and needs nothing from you. Figures may differ
        a little between computers; the marking allows for that.""")
    sheet.ask_number(
        "Mean errors of a pupil",
        "How many errors does a pupil make on average, in 320 trials?",
        magnitude_result.summary["errors"],
        1,
        "Read the first line of the output. Check --learners and --seed.",
        tolerance=_ERROR_COUNT_TOLERANCE,
    )
    _ask_error_percentage(sheet, "operand errors", "Operand", "Model", operand["percent"])
    _ask_error_percentage(sheet, "close misses", "Close miss", "Model", close_miss["percent"])
    _ask_size_effect(sheet, "the usual code", trials)

    sheet.start_null_model_part(
        "Would guessing look the same?",
        8,
        """The column *Chance* is a pupil
        who gives the answer to some other problem. *Adults* are people in an experiment.""",
    )
    _ask_error_percentage(sheet, "operand errors", "Operand", "Chance", operand["chance_percent"])
    sheet.ask_open_question(
        """**Notice** how far apart the three columns are in each row. Are many operand errors good
        evidence for the model? Which rows tell more? Where does the model differ from adults?""",
        f"""Weak evidence: guessing gives {operand["chance_percent"]:.0f}%, the model
        {operand["percent"]:.0f}% and adults {operand["human_percent"]:.0f}%. Close misses and table
        errors set both the model and adults apart from chance. The model has too few operand
        errors, and too many close misses.""",
        3,
    )
    columns = {"Model": "percent", "Adults": "human_percent", "Chance": "chance_percent"}
    sheet.set_key_figure(
        "Adults are those of Girelli et al. (1996), as Christianson and Becker (1998) quote them.",
        figures.draw_bar_chart(
            "Percent of errors",
            taxonomy.OUTCOME_LABELS,
            {k: error_types[v] for k, v in columns.items()},
        ),
    )

    sheet.start_part("Try", "Make all digits equally clear", 8)
    sheet.add_text(
        "With this code, neighbouring digits overlap by the same amount, large or small."
    )
    sheet.add_commands(f"{command} --code even --out even")
    _ask_size_effect(sheet, "the even code", even_trials)
    sheet.ask_open_question(
        "All problems were practised equally. Why, then, are large ones harder for the model?",
        f"""Largely because large digits are easier to confuse: the effect is
        {trials.size_effect[0]:.1f} with the usual code, and {even_trials.size_effect[0]:.1f} with
        the even one. People also practise small problems more, which `--small-bias 1` imitates.""",
    )
    _add_gephi_part(sheet, _run_tests(magnitude_result)[0])
    _add_student_data_part(sheet)


def _run_tests(result: Result) -> list[Trials]:
    learners: Any = result.model.learners
    return [learner.run_test() for learner in learners]


def _ask_error_percentage(
    sheet: Sheet, error_label: str, row: str, column: str, value: float
) -> None:
    sheet.ask_number(
        f"Share of {error_label} under {column}",
        f"What percentage of the errors are {error_label}, in the column *{column}*?",
        value,
        1,
        f"Read the row {row} and the column {column}, in the output of the first command.",
        tolerance=_PERCENT_TOLERANCE if column == "Model" else 0,
        percent=True,
    )


def _ask_size_effect(sheet: Sheet, code: str, trials: Trials) -> None:
    sheet.ask_number(
        f"Problem-size effect with {code}",
        f"With {code}, how many points of error does the line *Problem size* give?",
        trials.size_effect[0],
        1,
        f"Take the number just after Problem size, with its sign, from the run with {code}.",
        tolerance=_SLOPE_TOLERANCE,
    )


def _add_manual_part(sheet: Sheet) -> None:
    sheet.start_part("By hand", "Five ways to be wrong", 8)
    sheet.add_text(
        "Wrong answers are not random. Each gets the **first** of these types that fits."
    )
    sheet.add_table(["Type", "The wrong answer is", "4 × 7 ="], *_ERROR_TYPE_ROWS)
    answers = np.arange(10, 82)
    for error_type in sheet.rng.choice(["operand", "close_miss", "table", "non_table"], 2, False):
        matching_answers: list[int] = []
        while not matching_answers:
            a, b = sheet.choose([(3, 8), (4, 8), (4, 9), (6, 7), (6, 8), (6, 9), (7, 8), (7, 9)])
            ones = np.ones_like(answers)
            table = Trials(a * ones, b * ones, a * b * ones, answers, (2, 9)).table
            matching_answers = table.loc[table["outcome"] == error_type, "answer"].tolist()
        name = error_type.replace("_", " ")
        sheet.ask_word(
            f"Type of the error in {a} x {b}",
            f"A pupil says {a} × {b} = {sheet.choose(matching_answers)}. Which type of error is "
            "that?",
            [name],
            "Go down the five rules in order, and stop at the first that fits.",
            "the name of a type",
        )


def _add_gephi_part(sheet: Sheet, trials: Trials) -> None:
    # Exclude the problem that is trained with an incorrect target.
    trials = trials.select_trials(trials.correct == trials.a * trials.b)
    sheet.add_file("pupil.csv", "one model pupil's test", trials.table[["a", "b", "answer"]])
    graph = build_answer_graph(trials).to_networkx()
    for _, data in graph.nodes(data=True):
        del data["strength"]
    sheet.add_graph("pupil.gexf", "the same as a network", graph)
    problem = sheet.choose(sorted(graph, key=graph.out_degree)[-6:])
    sheet.start_gephi_part(
        "One pupil's confusions",
        12,
        f"{gephi.describe_open('pupil.gexf')} Arrows run from problems to their answers.",
        gephi.describe_appearance("Edges", "Color", "Partition", "kind")
        + " Each type of error now has a colour.",
        gephi.describe_statistic("Average Degree"),
        "In **Data Laboratory → Nodes**, the column *Out-Degree* counts a problem's answers.",
        alternative="run this, and use the column `distinct_answers` of `sorted/problems.csv`:",
    )
    sheet.add_commands("multiply classify pupil.csv --out sorted")
    sheet.ask_number(
        f"Different answers to {problem.replace('×', 'x')}",
        f"How many different answers, right or wrong, did this pupil give to {problem}?",
        graph.out_degree(problem),
        0,
        "Use pupil.gexf or pupil.csv, not your own run. Count each different answer once.",
    )


def _add_student_data_part(sheet: Sheet) -> None:
    sheet.start_student_data_part(
        "Map your own slips",
        12,
        "my_errors.csv",
        "a,b,answer\n7,8,54\n6,9,54\n8,6,42",
        """Let a classmate ask you 30 problems from 3 × 3 to 9 × 9, so fast that you slip,
        and note your first answer to each. Put them all in `my_errors.csv` in place of the
        examples, keeping the first line. `a` and `b` are the two numbers.""",
        "multiply classify my_errors.csv",
    )
    sheet.ask_open_question(
        "Are your errors more like the adults', the model's or chance? How sure can you be?",
        "One person makes too few errors to tell. Paste the class's rows into one file.",
    )
