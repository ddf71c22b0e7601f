"""Parsing with a spaCy pipeline, on Reuters stories."""

from functools import partial
from pathlib import Path

from analysis.benchmarks.cases import Case, build_script, build_sized_cases
from analysis.benchmarks.cases.reading import write_prose

_BELIEFS = "A company is a business.\nA business is not a country.\nPrices do not rise.\n"


def prepare_command(command: str, word_count: int, directory: Path) -> list[str]:
    (directory / "beliefs.txt").write_text(_BELIEFS, encoding="utf-8")
    name, *options = command.split()
    options += ["--parser", "en_core_web_sm", "--knowledge", "beliefs.txt"]
    return [name, write_prose(word_count, directory), *options]


def build_cases() -> list[Case]:
    preparers = {
        "parse": partial(prepare_command, "parse"),
        "read --model ceci --knowledge": partial(prepare_command, "read --model ceci"),
        "kn.parse_propositions": build_script("kn.parse_propositions('text.txt')", "", write_prose),
    }
    return [
        case
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, (300, 5000, 50_000), "words")
    ]
