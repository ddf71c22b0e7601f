"""Each lesson end to end: run the worksheet's commands, parse their output, mark the answers."""

import os
import re
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from lxml import html

from knownet.classroom.lessons.catalogue import list_lessons
from knownet.classroom.lessons.generation import make_lesson
from knownet.classroom.lessons.marking import check_lesson
from knownet.io.graphs.files import read_graph

# Set this to a list such as 1,2,3 to work through more variants.
SEEDS = [int(seed) for seed in os.environ.get("KNOWNET_LESSON_SEEDS", "1").split(",")]
NUMBER = r"([-+]?\d+\.?\d*)"


class Student:
    """Has access to the worksheet and the output of its commands, but not to the key."""

    def __init__(self, cli):
        self.page = html.parse("worksheet.html").getroot()
        self.text = " ".join(self.page.find(".//main").text_content().split())
        self.outputs = {}
        for line in (kbd.text_content() for kbd in self.page.iter("kbd")):
            if "CUE" in line:
                line = line.replace("CUE", re.search(r"--cue (\w+)", self.text)[1])
            status, out, err = cli(*line.split()[1:])
            assert status == 0, f"{line}: {err}"
            self.outputs[line] = out

    def match_prompt(self, question, pattern):
        prompt = self.page.find_class("question")[question - 1].find("div").text_content()
        return re.search(pattern, " ".join(prompt.split())).groups()

    def match_output(self, command, pattern):
        """Return the group of `pattern` in the output of the first line with `command`."""
        out = next(out for line, out in self.outputs.items() if command in line)
        return re.search(pattern.replace("#", NUMBER), out)[1]

    def read_nodes(self, directory):
        return pd.read_csv(f"{directory}/nodes.csv", dtype={"Id": str}).set_index("Id")


def answer_small_worlds(student):
    node = student.match_prompt(9, r"labelled (\d+)")[0]
    small_world = read_graph("shortcuts.gexf")
    assert min(k for _, k in small_world.degree) >= 2  # so Gephi's mean clustering is ours
    assert nx.is_connected(small_world)
    return {
        3: student.match_output("ring", "Clustering +#"),
        4: student.match_output("ring", "Path length +#"),
        5: student.match_output("shortcuts", "Clustering +#"),
        6: student.match_output("shortcuts", "Path length +#"),
        7: student.match_output("shortcuts", r"Clustering +\S+ +#"),
        8: student.match_output("shortcuts", r"Path length +\S+ +#"),
        9: student.read_nodes("measured").at[node, "clustering"],
    }


def answer_hubs(student):
    subgraph = read_graph("preferential.gexf").subgraph(map(str, range(1, 8)))
    degree, degrees = (
        subgraph.degree(student.match_prompt(1, r"word (\d)")[0]),
        student.read_nodes("rich")["degree"],
    )
    paths = [
        float(student.match_output(file, "Path length +#")) for file in ("uniform", "preferential")
    ]
    return {
        1: degree,
        2: f"{degree}/22",
        3: student.match_output("preferential", "Mean degree +#"),
        4: degrees.max(),
        5: (degrees == 2).sum(),
        6: student.read_nodes("even")["degree"].max(),
        7: round(paths[0] - paths[1], 2),
        8: (degrees >= int(student.match_prompt(8, r"degree of (\d+)")[0])).sum(),
    }


def answer_priming(student):
    (target,) = student.match_prompt(1, r"How much has (\w+)")
    words, weights = ([cell.text for cell in row][1:] for row in student.page.iter("tr"))
    weight = dict(zip(words, map(int, weights), strict=True))
    directories = {2: "related", 3: "indirect", 4: "unrelated", 7: "chance"}
    return {
        1: 50 * weight[target] / sum(weight.values()),
        **{
            q: student.read_nodes(directory).at[target, "activation"]
            for q, directory in directories.items()
        },
        5: student.match_output("fading", "Total activation: #"),
        6: student.match_output("--out late", r"Most active: (\w+)"),
        8: student.read_nodes("measured")["strength"].max(),
    }


def answer_landscape(student):
    word, step = student.match_prompt(3, r"of (\w+) at step (\d+)")
    assert (
        word not in re.search(rf"{step} ([A-Z][^.]+)\.", student.text.split("the capacity.")[1])[1]
    )
    activations = [
        pd.read_csv(f"{out}/activation.csv", index_col=[0, 1]) for out in ("reader", "bare")
    ]
    return {
        1: student.read_nodes("reader")["summed_activation"].idxmax(),
        2: pd.read_csv("reader/recall.csv")["predicted_recall"].min(),
        3: activations[0].at[(int(step), word), "activation"],
        4: activations[1].at[(int(step), word), "activation"],
        5: student.match_output("probe", r"LS-R activation\n.* d = #"),
        6: student.match_output("probe", r"Plain cosine\n.* d = #"),
        7: student.read_nodes("reader")["degree"].max(),
    }


def answer_misconceptions(student):
    cells = {q: student.match_prompt(q, r"of (\w+) in (\w+)/") for q in (1, 2, 3, 4)}
    links = pd.read_csv("firm/edges.csv", index_col=["Source", "Target"])["Weight"]
    cue = student.match_prompt(7, r"the word (\w+)")[0]
    answers = {
        q: student.read_nodes(directory).at[name, "recall"]
        for q, (name, directory) in cells.items()
    }
    answers[5] = student.match_output("class-plain", "In the class, #% keep")
    answers[6] = student.match_output("class-evidence", "In the class, #% keep")
    belief = next(row[2].text for row in student.page.iter("tr") if row[0].text == "BELIEF")
    report_text = " ".join(
        html.parse("firm/report.html").xpath("//body//text()[not(ancestor::script)]")
    )
    assert f"misconception “{belief.removesuffix('.')}”" in report_text
    # Check the claims in the key's discussion.
    assert answers[1] > 0.4 and answers[2] < 0.05 and answers[3] > 0.2 and answers[4] > 0.2
    assert float(answers[6]) <= float(answers[5])
    assert links[cue, "BELIEF"] > links[cue, "CLAIM"]
    return answers | {7: links[cue, "BELIEF"]}


def answer_concept_maps(student):
    answers = {}
    for q, out in ((3, "near"), (5, "far"), (7, "blind")):
        answers[q] = student.match_output(f"--out {out}", "clustering #")
        answers[q + 1] = student.match_output(f"--out {out}", "flux around #")
    assert answers[3] > answers[5] > answers[7] and answers[4] < answers[6] < answers[8]
    assert student.match_output("map.gexf", "Clustering +#") == student.match_output(
        "reordered", "Clustering +#"
    )
    answers[9] = student.match_output("reordered", "Flux around +#")
    return answers | {10: (student.read_nodes("measured")["out_degree"] == 0).sum()}


def answer_times_table(student):
    def classify_error(a, b, answer):
        if answer == a + b:
            return "Operation"
        if any(answer in (a * n, b * n) for n in range(2, 10)):
            return "Operand"
        if abs(answer - a * b) <= a * b / 10:
            return "Close miss"
        tables = {x * y for x in range(2, 10) for y in range(2, 10)}
        return "Table" if answer in tables else "Non-table"

    problems = pd.read_csv("sorted/problems.csv", index_col="problem")
    return {
        **{
            q: classify_error(*map(int, student.match_prompt(q, r"(\d) × (\d) = (\d+)")))
            for q in (1, 2)
        },
        3: student.match_output("--out class", "on average #"),
        4: student.match_output("--out class", "Operand +#"),
        5: student.match_output("--out class", "Close miss +#"),
        6: student.match_output("--out class", "Problem size: #"),
        7: student.match_output("--out class", r"Operand +\S+ +\S+ +#"),
        8: student.match_output("--code even", "Problem size: #"),
        9: problems.at[student.match_prompt(9, r"(\d × \d)")[0], "distinct_answers"],
    }


def answer_fluency(student):
    rows = [[cell.text for cell in row] for row in student.page.iter("tr")][1:]
    excerpt = nx.Graph(
        pair for column in zip(*rows, strict=True) for pair in pairwise(filter(None, column))
    )
    (prime,) = student.match_prompt(5, r"lists have (\w+)")
    (target,) = student.match_prompt(6, r"activation of (\w+)")
    assert "community" in student.read_nodes("measured")
    assert Path("mine/network.png").is_file()
    return {
        1: excerpt.number_of_edges(),
        2: max(degree for _, degree in excerpt.degree),
        **{
            q: student.match_output(f"--out {out}", r"\A.* (\d+) (?:\w+ )?links?")
            for q, out in ((3, "adjacent"), (4, "class"), (7, "chance"))
        },
        5: student.read_nodes("class").at[prime, "list_count"],
        6: student.read_nodes("primed").at[target, "activation"],
        8: student.read_nodes("measured")["degree"].idxmax(),
    }


SOLVERS = {
    "small-worlds": answer_small_worlds,
    "hubs": answer_hubs,
    "priming": answer_priming,
    "landscape": answer_landscape,
    "misconceptions": answer_misconceptions,
    "concept-maps": answer_concept_maps,
    "times-table": answer_times_table,
    "fluency": answer_fluency,
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [lesson.name for lesson in list_lessons()])
def test_following_the_worksheet_gives_the_answers_of_the_key(name, seed, cli, monkeypatch):
    result = make_lesson(name, Path("made").resolve(), rng=seed)
    assert_worksheet_matches_key(result, cli, monkeypatch)


@pytest.mark.parametrize("seed", SEEDS)
def test_fluency_worksheet_matches_the_key_for_human_lists(seed, data, cli, monkeypatch):
    table = pd.read_csv(data / "human/fluency/lists.csv")
    table = table.query("experiment == 1 and category == 'animals'")
    table = table[table["list"] == table.groupby("participant")["list"].transform("min")]
    result = make_lesson("fluency", Path("made").resolve(), rng=seed, lists=table)
    assert_worksheet_matches_key(result, cli, monkeypatch)


def assert_worksheet_matches_key(result, cli, monkeypatch):
    monkeypatch.chdir(result["handout"])
    student = Student(cli)
    answers = {f"Q{q}": value for q, value in SOLVERS[result["lesson"]](student).items()}

    code_text = " ".join(code.text for code in student.page.iter("code"))
    for file in re.findall(r"[\w/-]+\.(?:csv|gexf|html|txt)\b", code_text):
        assert Path(file).is_file() or any(Path().glob(f"*/{file}"))
    sheet = pd.read_csv("answers.csv", index_col="question", dtype=str)
    sheet.loc[list(answers), "answer"] = list(map(str, answers.values()))
    sheet.to_csv("answers.csv")
    verdicts = check_lesson("answers.csv").answers.set_index("question")["verdict"]
    assert verdicts[list(answers)].to_dict() == dict.fromkeys(answers, "right")
    assert set(verdicts.index) - set(answers) <= {"Q1", "Q2"}  # those are read from a picture
