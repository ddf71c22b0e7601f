"""Reading, probes, recall and LSA, on Reuters stories and on tables made from their sentences."""

import json
import lzma
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import docx
import numpy as np
import pandas as pd

from analysis.benchmarks.cases import Case, build_script, build_sized_cases

_TEXT = "text = kn.read_text('text.txt')"
_TABLES = ".run()\nresult.graph, result.nodes, result.edges, result.steps"
_LANDSCAPE = f"{_TEXT}\nresult = kn.Landscape(text, rng=1).run()"
_FIGURES = """
for draw in (kn.plot.landscape, kn.plot.metrics, lambda run: kn.plot.metric(run, "degree")):
    kn.plot.save(draw(result), "figure.png")
"""
_CLASS = """
vary = {"prior_K1": lambda rng: rng.uniform(0, 0.4)}
result = kn.CECI(learners=n, vary=vary, rng=1).run()
"""
_COMPARISON = """
result = kn.compare_texts([f"story_{i}.txt" for i in range(n)], vary={"capacity": [3, 5, 7]})
kn.plot.save(kn.plot.comparison(result, by="capacity"), "figure.png")
"""
_SCORES = "kn.find_flips(result), kn.score_recall(result, ['T1', 'T2', 'K1'])"


def iter_stories() -> Iterator[list[str]]:
    """Yield the paragraphs of each story that is running prose."""
    corpus = Path(os.environ["KNOWNET_DATA"], "corpora/reuters_modapte.jsonl.xz")
    with lzma.open(corpus, "rt", encoding="utf-8") as file:
        for line in file:
            paragraphs = [p for p in json.loads(line)["paragraphs"] if p.count(" the ") > 1]
            if paragraphs:
                yield paragraphs


def read_passages(count: int) -> list[str]:
    return list(islice((p for story in iter_stories() for p in story), count))


def write_prose(word_count: int, directory: Path) -> str:
    paragraphs = []
    for story in iter_stories():
        paragraphs += story
        if (word_count := word_count - sum(len(p.split()) for p in story)) <= 0:
            break
    (directory / "text.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")
    return "text.txt"


def prepare_reading(options: str, word_count: int, directory: Path) -> list[str]:
    return ["read", write_prose(word_count, directory), *options.split()]


def write_word_file(word_count: int, directory: Path) -> None:
    document = docx.Document()
    for paragraph in (
        (directory / write_prose(word_count, directory)).read_text(encoding="utf-8").split("\n\n")
    ):
        document.add_paragraph(re.sub(r"[\x00-\x1f]", " ", paragraph))
    document.save(directory / "text.docx")


def prepare_probes(count: int, directory: Path) -> list[str]:
    rows = np.arange(count)
    table = {"item": rows // 2, "condition": np.where(rows % 2, "control", "inference")}
    pd.DataFrame(table | {"text": read_passages(count), "probe": "money"}).to_csv(
        directory / "items.csv"
    )
    return ["probe", "items.csv"]


def prepare_evaluation(count: int, directory: Path) -> list[str]:
    table = pd.DataFrame({"text": read_passages(count)})
    table["recall"] = np.random.default_rng(0).random(count)
    (directory / "texts").mkdir()
    for first in range(0, count, 50):
        table[first : first + 50].to_csv(directory / f"texts/{first}.csv")
    return ["evaluate", "texts"]


def prepare_comparison(count: int, directory: Path) -> list[str]:
    stories = islice((story for story in iter_stories() if len(story) >= 10), count)
    names = [f"story_{number}.txt" for number in range(count)]
    for name, story in zip(names, stories, strict=True):
        (directory / name).write_text("\n\n".join(story), encoding="utf-8")
    return ["compare", *names, "--vary", "capacity=3,5,7"]


def prepare_training(count: int, directory: Path) -> list[str]:
    lines = (json.dumps({"text": text}) for text in read_passages(count))
    (directory / "corpus.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return ["space", "train", "corpus.jsonl"]


def build_cases() -> list[Case]:
    models = ("Landscape", "ConstructionIntegration", "CECI")
    preparers_by_size = {
        ((300, 5000, 50_000), "words"): {
            **{
                f"read {options}".strip(): partial(prepare_reading, options)
                for options in ("", "--units clauses", "--model ci", "--model ceci")
            },
            "kn.read_text, kn.Text, from Word": build_script(
                "kn.read_text('text.docx')", "", write_word_file
            ),
            "kn.Propositions": build_script("kn.Propositions.from_text(text)", _TEXT, write_prose),
            **{
                f"kn.{name}, with its tables": build_script(
                    f"result = kn.{name}(text, rng=1){_TABLES}", _TEXT, write_prose
                )
                for name in models
            },
            "kn.plot.landscape, kn.plot.metrics, kn.plot.metric": build_script(
                _FIGURES, _LANDSCAPE, write_prose
            ),
            "kn.load_result": build_script(
                "kn.load_result('run')", f"{_LANDSCAPE}\nkn.save(result, 'run')", write_prose
            ),
            "kn.predict_recall": build_script("kn.predict_recall('text.txt')", "", write_prose),
        },
        ((30, 200, 2000), "readers"): {
            "kn.find_flips, kn.score_recall": build_script(_SCORES, _CLASS),
        },
        ((2, 20, 200), "texts"): {
            "compare": prepare_comparison,
            "kn.compare_texts, kn.plot.comparison": build_script(
                _COMPARISON, "", prepare_comparison
            ),
        },
        ((20, 200, 2000), "passages"): {
            "probe": prepare_probes,
            "kn.probe": build_script("kn.probe('items.csv')", "", prepare_probes),
        },
        ((50, 200, 2000), "units"): {
            "evaluate": prepare_evaluation,
            "kn.evaluate": build_script("kn.evaluate('texts')", "", prepare_evaluation),
        },
        ((200, 2000, 20_000), "documents"): {"space train": prepare_training},
    }
    return [
        case
        for (counts, unit), preparers in preparers_by_size.items()
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, counts, unit)
    ]
