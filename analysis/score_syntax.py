"""Score clause boundaries and verb arguments against the GUM corpus (Zeldes, 2017).

    python -m analysis.score_syntax DATA_DIRECTORY [--parser en_core_web_sm] [--split test]

DATA_DIRECTORY holds ``human/syntax``. The rules were developed on the first document of each
genre in alphabetical order (``--split development``); the other documents are the test split.
"""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from knownet import Propositions, Text, parse_propositions, sample
from knownet.text.clauses import find_clause_spans
from knownet.text.notation import parse_arguments
from knownet.text.parser import clauses
from knownet.text.parser.analysis import analyze_paragraphs
from knownet.text.parser.roles import find_roles, is_predicate

HEAT_TEXT = (
    "Heat is energy transferred from one body to another because of a difference in temperature. "
    "The unit of heat is the calorie."
)

#: A document, a sentence number, and character offsets or a role in that sentence.
type Item = tuple[str | int, ...]

#: Roles in the active voice. An ``xsubj`` is the understood subject of an infinitive.
_GOLD_ROLES = {
    **dict.fromkeys(("nsubj", "nsubj:xsubj", "obl:agent"), "subject"),
    **dict.fromkeys(("obj", "nsubj:pass", "nsubj:pass:xsubj"), "object"),
}
_ARC_ROLES = {"nsubj": "subject", "nsubjpass": "object", "dobj": "object"}


class Score(NamedTuple):
    """Precision, recall and F1 over `gold_count` items."""

    precision: float
    recall: float
    f1: float
    gold_count: int


def compute_score(predicted: set[Item], gold: set[Item]) -> Score:
    """Return the precision, recall and F1 of `predicted`."""
    match_count = len(predicted & gold)
    f1 = 2 * match_count / (len(predicted) + len(gold))
    return Score(match_count / max(len(predicted), 1), match_count / len(gold), f1, len(gold))


def read_split(data_directory: Path, name: str, split: str) -> pd.DataFrame:
    """Return the rows of the table `name` that belong to the documents of `split`."""
    table = pd.read_csv(data_directory / f"human/syntax/{name}.csv", keep_default_na=False)
    genres = table["document"].str.partition("_")[0]
    is_development = table["document"] == table.groupby(genres)["document"].transform("min")
    return table if split == "all" else table[is_development == (split == "development")]


def collect_boundaries(sentences: pd.DataFrame, starts: Iterable[Iterable[int]]) -> set[Item]:
    """Return the boundaries inside sentences, each moved to the next letter or digit."""
    boundaries: set[Item] = set()
    for row, offsets in zip(sentences.itertuples(), starts, strict=True):
        word_starts = [match.start() for match in re.finditer(r"[^\W_]+", row.text)]
        moved = {next((start for start in word_starts if start >= o), None) for o in offsets}
        boundaries |= {(row.document, row.sentence, o) for o in moved - {None, *word_starts[:1]}}
    return boundaries


def read_gold_boundaries(data_directory: Path, split: str) -> set[Item]:
    """Return the boundaries between GUM's elementary discourse units."""
    sentences = read_split(data_directory, "sentences", split)
    starts = read_split(data_directory, "units", split).groupby(["document", "sentence"])["start"]
    by_sentence = starts.agg(list).to_dict()
    keys = zip(sentences["document"], sentences["sentence"], strict=True)
    return collect_boundaries(sentences, (by_sentence.get(key, []) for key in keys))


def score_rules(data_directory: Path, split: str) -> dict[str, Score]:
    """Score the built-in clause rules, and the baseline that splits at every comma."""
    sentences = read_split(data_directory, "sentences", split)
    gold = read_gold_boundaries(data_directory, split)
    starts = {
        "Clause boundaries, at every , ; :": (
            [match.end() for match in re.finditer("[,;:] ", text)] for text in sentences["text"]
        ),
        "Clause boundaries, built-in rules": (
            [start for start, _ in find_clause_spans(text)] for text in sentences["text"]
        ),
    }
    return {
        name: compute_score(collect_boundaries(sentences, offsets), gold)
        for name, offsets in starts.items()
    }


def score_parser(data_directory: Path, split: str, parser: str) -> dict[str, Score]:
    """Score the parser's clauses and arguments, and the pipeline's arcs without any rule."""
    table = read_split(data_directory, "sentences", split)
    keys = list(zip(table["document"], table["sentence"], strict=True))
    starts: list[list[int]] = [[] for _ in keys]
    arguments: set[Item] = set()
    arcs: set[Item] = set()
    head_offsets: dict[Item, int] = {}  # GUM heads a name by its first word, spaCy by its last
    for sentence in analyze_paragraphs(list(table["text"]), parser):
        key, base = keys[sentence.paragraph], sentence.offset
        starts[sentence.paragraph] += [base + a for a, _ in clauses.find_clause_spans(sentence)]
        for token in sentence.tokens:
            if token.span != (token.start, token.end):
                head_offsets |= {(*key, base + i): base + token.start for i in range(*token.span)}
            if token.dep in _ARC_ROLES and token.head and token.head.pos == "VERB":
                role = _ARC_ROLES[token.dep]
                arcs.add((*key, base + token.head.start, role, base + token.start))
            if is_predicate(token) and (token.lemma != "be" or token.has_child("expl")):
                roles = find_roles(token)
                arguments |= {
                    (*key, base + token.start, role, base + noun.start)
                    for role, nouns in (("subject", roles.subjects), ("object", roles.objects))
                    for noun in nouns
                    # GUM marks neither clauses nor the noun that a participle modifies as these.
                    if not is_predicate(noun) and not (token.dep == "acl" and noun is token.head)
                }
    rows = read_split(data_directory, "arguments", split)
    rows = rows[(rows["predicate_pos"] == "VERB") & rows["role"].isin(_GOLD_ROLES)]
    gold_arguments: set[Item] = {
        (
            *key,
            row.predicate_start,
            _GOLD_ROLES[row.role],
            head_offsets.get((*key, row.argument_start), row.argument_start),
        )
        for row in rows.itertuples()
        for key in [(row.document, row.sentence)]
    }
    return {
        "Clause boundaries, parser": compute_score(
            collect_boundaries(table, starts), read_gold_boundaries(data_directory, split)
        ),
        "Subjects and objects, the pipeline's arcs": compute_score(arcs, gold_arguments),
        "Subjects and objects, parser": compute_score(arguments, gold_arguments),
    }


def count_heat_matches(parser: str) -> dict[str, list[str]]:
    """Return the ids of the CECI paper's propositions that its two sentences and beliefs yield.

    The second criterion replaces each embedded proposition by the concept that it describes. The
    third also ignores the predicate.
    """
    beliefs = ["Heat is a sensation.", "Energy is not a sensation."]
    parsed = parse_propositions(Text.from_prose(HEAT_TEXT, parser=parser), knowledge=beliefs)
    published = Propositions.from_rows(pd.read_csv(sample("heat.csv")))

    def describe_rows(propositions: Propositions, level: int) -> dict[str, tuple[str, ...]]:
        notations = {unit.id: unit.cells["proposition"] for unit in propositions.units}
        arguments = {i: [a.name for a in parse_arguments(text)] for i, text in notations.items()}

        def get_head(name: str) -> str:
            return get_head(arguments[name][0]) if level and name in arguments else name

        return {
            i: (i[0], text.partition("(")[0] * (level < 2), *map(get_head, arguments[i]))
            for i, text in notations.items()
        }

    criteria = ("identical", "with embedding reduced", "with any predicate")
    return {
        criterion: [
            i
            for i, row in describe_rows(published, level).items()
            if row in describe_rows(parsed, level).values()
        ]
        for level, criterion in enumerate(criteria)
    }


def main() -> None:
    """Print the scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--split", choices=["development", "test", "all"], default="test")
    parser.add_argument("--parser", help="Also score this spaCy pipeline.")
    arguments = parser.parse_args()
    scores = score_rules(arguments.data_directory, arguments.split)
    if arguments.parser:
        scores |= score_parser(arguments.data_directory, arguments.split, arguments.parser)
    print(pd.DataFrame(scores.values(), index=list(scores)).round(3).to_string())
    for criterion, ids in count_heat_matches(arguments.parser).items() if arguments.parser else ():
        print(f"Heat example, {criterion}: {len(ids)} of 10 ({' '.join(ids)})")


if __name__ == "__main__":
    main()
