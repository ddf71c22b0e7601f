"""Time proposition extraction against spaCy's own parse, and check how it scales.

KNOWNET_DATA=DIRECTORY python -m analysis.benchmarks.parser
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import knownet as kn
from analysis.benchmarks.cases.reading import write_prose
from analysis.benchmarks.timing import measure_cpu_time, measure_peak_megabytes
from knownet.text.inference import derive_inferences, find_contradictions
from knownet.text.parser.pipeline import DEFAULT_PIPELINE, load_pipeline
from knownet.text.parser.statements import Statement

WORD_COUNTS = (5_000, 50_000)
MAX_OVERHEAD = 1.3
MAX_GROWTH = 13  # for ten times the input; quadratic growth would be 100


def build_statements(sentence_count: int) -> list[Statement]:
    """Return claims of which each is a premise and is contradicted, followed by 100 beliefs."""
    claim = partial(Statement, "IS-A", is_asserted=True, is_generic=True)
    text = [
        claim((f"animal{i // 2}", f"class{i // 2 % 100}"), is_negated=bool(i % 2))
        for i in range(sentence_count)
    ]
    return text + [claim((f"class{i}", "fish"), is_negated=True, kind="K") for i in range(100)]


def search_statements(statements: list[Statement]) -> None:
    """Derive the inferences and find the contradictions of `build_statements`."""
    derive_inferences(statements, len(statements) - 100)
    find_contradictions(statements)


def report_ratio(name: str, ratio: float, limit: float) -> bool:
    """Print `ratio`, and return whether it is at most `limit`."""
    print(f"{name}: {ratio:.2f} (at most {limit:g}: {'met' if ratio <= limit else 'MISSED'})")
    return ratio <= limit


def main() -> bool:
    """Print the measurements, and return whether all targets are met."""
    pipeline = load_pipeline(DEFAULT_PIPELINE)
    results, seconds, megabytes = [], [], []
    with tempfile.TemporaryDirectory() as directory, kn.quiet():
        for word_count in WORD_COUNTS:
            path = Path(directory, write_prose(word_count, Path(directory)))
            paragraphs = [" ".join(p.split()) for p in path.read_text("utf-8").split("\n\n")]
            parse = partial(kn.parse_propositions, path)
            repeats = 3 if word_count == min(WORD_COUNTS) else 1
            own_seconds, propositions = measure_cpu_time(parse, repeats)
            spacy_seconds, _ = measure_cpu_time(
                lambda texts=paragraphs: list(pipeline.pipe(texts, batch_size=32)), repeats
            )
            seconds.append(own_seconds)
            megabytes.append(measure_peak_megabytes(parse))
            print(
                f"{word_count:,} words: spaCy {spacy_seconds:.2f} s, knownet {own_seconds:.2f} s "
                f"and {megabytes[-1]:.0f} MB, for {len(propositions.units):,} propositions of "
                f"which {propositions.fallback_count:,} are fallback rows"
            )
            results.append(report_ratio("Against spaCy", own_seconds / spacy_seconds, MAX_OVERHEAD))
    search_seconds = [
        measure_cpu_time(partial(search_statements, build_statements(count)))[0]
        for count in (3_000, 30_000)
    ]
    growths = {"Time": seconds, "Memory": megabytes, "Inference search": search_seconds}
    results += [
        report_ratio(f"{name}, for ten times the text", large / small, MAX_GROWTH)
        for name, (small, large) in growths.items()
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
