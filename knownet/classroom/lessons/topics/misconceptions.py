"""Misconceptions and conceptual change, with the model CECI."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet
from knownet.core.result import Result
from knownet.models.ceci.model import CECI
from knownet.text.reading import read_text


class _Topic(NamedTuple):
    """The arguments of a topic's propositions, and a sentence for each proposition."""

    words: str
    sentences: str


# Model-written.
_TOPICS = (
    _Topic(
        "earth axis tilt sunlight summer nearness orbit",
        """The Earth's axis has a tilt.|The tilt makes sunlight steep in summer.|Steep sunlight
        warms the Earth in summer.|So the tilt causes summer.|Summer comes from nearness to the
        Sun.|In northern summer, the Earth is at the far end of its orbit.""",
    ),
    _Topic(
        "tree leaf air sugar wood soil pot",
        """A tree's leaves take in air.|Part of the air becomes sugar for wood.|From sugar, the
        tree builds wood.|So wood is made from air.|Wood is made from soil.|A tree gains wood while
        its pot loses almost no weight.""",
    ),
    _Topic(
        "body nose virus swelling cough chill pole",
        """A virus enters the body by the nose.|The virus brings swelling and a cough.|Swelling
        keeps the body coughing.|So a virus causes the cough.|A chill causes the cough.|Isolated
        at the pole, the body stays free of coughs.""",
    ),
)


def _build_proposition_table(topic: _Topic, prior: float) -> pd.DataFrame:
    subject, part, cause, means, effect, false_cause, location = topic.words.split()
    rows = [
        ("T1", 1, "HAVE", [subject, part, cause]),
        ("T2", 2, "BRING", [cause, means, effect]),
        ("T3", 3, "AFFECT", [means, subject, effect]),
        ("CLAIM", 4, "CAUSE", [cause, effect]),
        ("BELIEF", 4, "CAUSE", [false_cause, effect]),
        ("EVIDENCE", 5, "OBSERVE", [subject, location, effect]),
    ]
    sentences = " ".join(topic.sentences.split()).split("|")
    return pd.DataFrame(
        {
            "id": name,
            "cycle": cycle,
            "kind": "K" if name == "BELIEF" else "T",
            "proposition": f"{predicate}({', '.join(words)})",
            "contradicts": "BELIEF" if name in ("CLAIM", "EVIDENCE") else "",
            "prior": prior if name == "BELIEF" else None,
            "sentence": sentence,
            "label": sentence.removesuffix("."),  # the report then matches the worksheet's table
        }
        for (name, cycle, predicate, words), sentence in zip(rows, sentences, strict=True)
    )


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on how the prior of a false belief determines its recall after two texts."""
    topic, strong_prior = sheet.choose(_TOPICS), sheet.choose(range(25, 71)) / 100
    weak_prior, cue = sheet.choose([0.02, 0.03, 0.04, 0.05]), topic.words.split()[4]
    table = _build_proposition_table(topic, strong_prior)
    plain_path = sheet.add_file("plain.csv", "a text and a belief", table.head(5))
    evidence_path = sheet.add_file("evidence.csv", "the same with evidence", table)

    def run_model(path: Path, **parameters: Any) -> Result:
        return CECI(read_text(path), cue=cue, rng=0, **parameters).run()

    sheet.start_part("Predict", "Does the truth win?", 10)
    sheet.add_text(f"""A **proposition** is one idea. The model CECI reads a few in each **cycle**,
        and learns links between those that are active together. Contradictory ones **inhibit**, or
        weaken, each other.
        Your reader already holds a false BELIEF, with a strength, or **prior**, of {strong_prior}.
        Afterwards we prompt it with the word *{cue}*, the **cue**, and see what it recalls.""")
    sheet.add_table(["Id", "Cycle", "In words"], *table[["id", "cycle", "sentence"]].to_numpy())
    sheet.add_figure(
        "Dashed lines are contradictions. BELIEF is in the reader, not in the text. Only "
        "`evidence.csv` has EVIDENCE.",
        _draw_outline(),
    )
    sheet.ask_prediction(
        f"after reading T1 to CLAIM, will the reader answer *{cue}* with "
        "CLAIM or with BELIEF? Would a faint belief fare differently?",
        "The firm belief wins and suppresses the claim. A faint one is suppressed in its turn.",
    )

    command = f"read plain.csv --model ceci --cue {cue}"
    strong_result, weak_result = (
        run_model(plain_path),
        run_model(plain_path, prior_BELIEF=weak_prior),
    )
    sheet.start_part("Run", "A firm believer and a doubter", 12)
    sheet.add_commands(
        f"{command} --out firm", f"{command} --prior BELIEF={weak_prior} --out faint"
    )
    sheet.add_text("""In each folder, the column `recall` of `nodes.csv` says how strongly a
        proposition comes back, from 0 to 1. `report.html` shows the contest, with each proposition
        in words, as in the table above.""")
    _ask_recall(sheet, "BELIEF", "firm", strong_result)
    _ask_recall(sheet, "CLAIM", "firm", strong_result)
    _ask_recall(sheet, "CLAIM", "faint", weak_result)
    sheet.ask_open_question(
        "**Notice** that both readers read the same words. Why do they remember different things?",
        """Whichever side is ahead inhibits the other, and so gets further ahead. Only what stays
        active is learnt, so the loser leaves hardly a trace.""",
    )

    sheet.start_null_model_part(
        "A reader without inhibition",
        8,
        """This reader has the firm
        belief, but contradictions start with no inhibition. (The command calls a contradiction
        *detected* when both sides are active at once, whether or not they inhibit.)""",
    )
    sheet.add_commands(f"{command} --inhibition 0 --out calm")
    null_result = run_model(plain_path, inhibition=0)
    _ask_recall(sheet, "CLAIM", "calm", null_result)
    sheet.ask_open_question(
        "Compare Q4 with Q2, and look up BELIEF too. Has this reader changed its mind?",
        f"""No. It recalls the claim ({null_result.summary["recall_CLAIM"]:.2f}) beside the belief
        ({null_result.summary["recall_BELIEF"]:.2f}), like a pupil who has one answer for school and
        another for life. Inhibition is what makes one displace the other.""",
    )

    _add_class_part(sheet, cue, {path.name: path for path in (plain_path, evidence_path)})
    _add_gephi_part(sheet, strong_result, cue)

    sheet.start_student_data_part(
        "Something you once believed",
        13,
        "my_text.csv",
        table,
        """Rewrite `my_text.csv` for a false belief that you once held. Keep the ids BELIEF
        and CLAIM. In `proposition`, write each idea as `VERB(word, word)`, and use the same word
        for the same thing. `cycle` says when it is read, `contradicts` names the id that it clashes
        with, and `kind` is K for the belief and T for the text. `sentence` is only for you.
        **In place of CUE**, type a word that your BELIEF and your CLAIM share.""",
        "read my_text.csv --model ceci --cue CUE",
    )
    sheet.ask_open_question(
        "Change the `prior` of BELIEF, save, and run it again. How firm a belief can your text "
        "overturn? What changed your own mind that the model lacks?",
        """Expect only faint beliefs to go. The model has no trust, motive or experiment, and does
        not understand the words: it knows only which ideas share them, and which conflict.""",
    )


def _ask_recall(sheet: Sheet, name: str, output_name: str, result: Result) -> None:
    sheet.ask_number(
        f"Recall of {name} in the folder {output_name}",
        f"What is the `recall` of {name} in `{output_name}/nodes.csv`?",
        result.summary[f"recall_{name}"],
        2,
        f"In {output_name}/nodes.csv, read the row {name} and the column recall, not activation. "
        "Check "
        "the cue and the other options.",
    )


def _add_class_part(sheet: Sheet, cue: str, texts: dict[str, Path]) -> None:
    seed, learner_count = sheet.choose_seed(), 20
    sheet.start_part("Try", "Teach a class", 12)
    sheet.add_text(f"""Here are {learner_count} readers, with priors drawn between 0 and 0.3. They
        read the plain text, or the one with evidence. Only the lines that begin *In the class* are
        about them all. The first says how many keep the **misconception**, the false belief, and
        above which prior: the **tipping point**.""")
    recall_curves = {}
    for name, path in texts.items():
        sheet.add_commands(
            f"read {name} --model ceci --cue {cue} --learners {learner_count} --vary "
            "prior_BELIEF=0..0.3 "
            f"--seed {seed} --out class-{path.stem}"
        )
        vary = {"prior_BELIEF": lambda rng: 0.3 * rng.random()}
        result = CECI(read_text(path), cue=cue, learners=learner_count, vary=vary, rng=seed).run()
        learners = result.learners.sort_values("prior_BELIEF")
        recall_curves[name] = learners["prior_BELIEF"], learners["recall_BELIEF"]
        sheet.ask_number(
            f"Share who keep the belief after {name}",
            f"What percentage of the class keeps the misconception after `{name}`?",
            100 * result.summary["keeps_misconception"],
            0,
            "Read the first percentage on the line about keeping the misconception. The seed "
            "decides who is in the class, so check it.",
            percent=True,
        )
    sheet.ask_open_question(
        "Which readers does the evidence help, and which not?",
        """It moves the tipping point up, so it helps those with a middling belief. The faint
        believers did not need it, and the firm ones suppress the evidence as well. (If Q5 and Q6
        agree, nobody in this class fell between the two points.)""",
        1,
    )
    sheet.set_key_figure(
        "Each dot is a reader. The change comes within a narrow range.",
        figures.draw_line_chart(
            "Recall of the false belief",
            "Prior",
            recall_curves,
            ([0, 0.1, 0.2, 0.3], [0, 0.2, 0.4, 0.6]),
        ),
    )


def _add_gephi_part(sheet: Sheet, strong_result: Result, cue: str) -> None:
    sheet.start_gephi_part(
        "What the firm believer learnt",
        10,
        f"{gephi.describe_open('firm/graph.gexf')} The nodes are propositions and words.",
        gephi.describe_sort("Edges", "Source")
        + " Gephi's *Weight* has no sign: links that inhibit are negative in *signed_weight*.",
        alternative="open `firm/edges.csv`, and use `Source`, `Target` and `Weight`.",
        introduction="A link runs from its *Source* to its *Target*, and its *Weight* is its "
        "strength.",
    )
    sheet.ask_number(
        f"Weight from {cue} to BELIEF",
        f"What is the weight of the link from the word **{cue}** to BELIEF?",
        strong_result.graph[cue]["BELIEF"]["weight"],
        2,
        "Use the folder firm, and the row whose Source is the cue and whose Target is BELIEF.",
    )
    sheet.ask_open_question(
        f"Compare the link from **{cue}** to CLAIM. Both began at 0.2. What did the text teach?",
        f"""That link has {strong_result.graph[cue]["CLAIM"]["weight"]:.2f}. The text strengthened
        the very belief that it contradicts, because the belief was active while the text was
        read.""",
        1,
    )


@cache  # identical in every variant
def _draw_outline() -> str:
    graph = nx.path_graph(["T1", "T2", "T3", "CLAIM", "EVIDENCE"])
    for x, node in enumerate(graph):
        graph.nodes[node].update(x=x, y=0)
    graph.add_node("BELIEF", x=3.5, y=1)
    graph.add_weighted_edges_from([("BELIEF", "CLAIM", -4), ("BELIEF", "EVIDENCE", -4)])
    return figures.draw_labeled_graph(graph, "BELIEF", 80, width=480)
