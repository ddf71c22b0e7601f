"""Measure how often the report flags a story's own sentences, and sentences from another story.

python -m analysis.weak_connections
"""

import numpy as np

import knownet as kn
from analysis.reproductions.table import get_data_directory
from knownet.studies.human_data import read_studies
from knownet.text.sentences import split_sentences


def flag_sentences(story: list[str], units: str) -> list[bool]:
    """Return, for each sentence of `story` after the first, whether the report flags it."""
    text = kn.Text.from_prose(" ".join(story), units=units)
    (panel,) = kn.Landscape(text, rng=0).run().learner.panels()
    return [step in panel.flags for step in range(2, len(text.passages) + 1)]


def main() -> None:
    studies = [
        s for s in read_studies(get_data_directory() / "recall") if not s.name.endswith("_a")
    ]
    stories = [split_sentences(" ".join(study.text.labels))[:40] for study in studies]
    for units in ("words", "clauses"):
        rng = np.random.default_rng(0)
        original_flags, inserted_flags = [], []
        for i, story in enumerate(stories):
            original_flags += flag_sentences(story, units)
            other_sentences = [s for k, other in enumerate(stories) if k != i for s in other]
            for inserted in rng.choice(other_sentences, 40).tolist():
                inserted_flags.append(
                    flag_sentences([*story[: rng.integers(2, len(story))], inserted], units)[-1]
                )
        print(
            f"{units}: flags {np.mean(original_flags):.0%} of {len(original_flags)} own sentences, "
            f"{np.mean(inserted_flags):.0%} of {len(inserted_flags)} from another story"
        )


if __name__ == "__main__":
    with kn.quiet():
        main()
