"""What Dragoni et al. (2004) planned and did not test, each beside its control or baseline.

    python -m analysis.reproductions.memory_asking

Memories learn the Reuters training stories, and are evaluated on the test stories. The rules are
knownet's own, and their constants were chosen on these same stories.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import knownet as kn
from analysis.memory_data import (
    compute_auc,
    compute_average_precision,
    get_corpus_path,
    load_documents,
    load_stories,
)
from analysis.reproductions.memory import train_memory
from analysis.reproductions.table import Row, print_rows
from knownet.io.documents.corpus import Corpus
from knownet.models.memory.queries import find_associations, resolve_cue
from knownet.models.memory.ranking import RANKINGS
from knownet.models.memory.taxonomy import compute_subsumption

TITLE = "Asking a memory: the uses that Dragoni et al. (2004) propose"
#: The ten commonest topics, each with the word that someone would search for.
TOPICS = {
    "earn": "earnings", "acq": "acquisition", "money-fx": "currency", "grain": "grain",
    "crude": "crude", "trade": "trade", "interest": "interest", "ship": "shipping",
    "wheat": "wheat", "corn": "corn",
}  # fmt: skip
#: Two unrelated words are merged into one, and the context has to tell them apart.
PSEUDO_WORDS = [
    ("coffee", "steel"), ("wheat", "dividend"), ("gold", "sugar"),
    ("crude", "merger"), ("yen", "corn"), ("tanker", "inflation"),
]  # fmt: skip


def build_proposal_row(quantity: str, computed: str, passed: bool) -> Row:
    """Return a row for a use that the paper proposes without results."""
    return Row(quantity, "planned, not done", computed, "data unavailable", bool(passed))


def sample_long_stories(count: int) -> list[tuple[str, ...]]:
    """Return the paragraphs of `count` test stories that have at least four."""
    texts = [text.paragraphs for text in load_documents("test") if len(text.paragraphs) >= 4]
    return [texts[i] for i in np.random.default_rng(0).permutation(len(texts))[:count]]


def check_diffusion(memory: kn.Memory) -> list[Row]:
    """Cue with a story's first paragraph, and look for the answers in the rest of it."""
    texts, state = sample_long_stories(100), memory.state
    split = state.vocabulary.split
    # A cue's own words are never answers, so they do not count in any story.
    remainders = [set(split(" ".join(text[1:]))) - set(split(text[0])) for text in texts]

    def find_top_words(**options: Any) -> list[set[str]]:
        cues = [resolve_cue(state, text[0])[0] for text in texts]
        return [set(find_associations(state, cue, 5, **options)["word"]) for cue in cues]

    def compute_overlap(pairs: Iterable[tuple[set[str], set[str]]]) -> float:
        return np.mean([len(a & b) for a, b in pairs]) / 5

    def compute_overlaps(top_words: list[set[str]]) -> list[float]:
        return [
            compute_overlap(combinations(top_words, 2)),
            compute_overlap(zip(top_words, remainders, strict=True)),
            compute_overlap(product(top_words, remainders)),
        ]

    paper, cued = compute_overlaps(find_top_words(mode="paper")), compute_overlaps(find_top_words())
    exact = find_top_words(hub_discount=state.params.hub_discount)
    agreement = compute_overlap(
        zip(exact, (retrieve_per_paragraph(memory, text[:1])[0] for text in texts), strict=True)
    )
    template = (
        "cues share {:.2f} of their top five; {:.2f} come up later in the story, {:.2f} in any"
    )
    return [
        Row(
            "The paper's diffusion retrieves what the cue is about",
            "assumed",
            template.format(*paper),
            "not reproduced",
            paper[0] > 0.7 and 0 < paper[1] < 1.15 * paper[2],
        ),
        build_proposal_row(
            "Diffusion with restart",
            template.format(*cued)
            + f"; quick retrieval agrees with the exact rule on {agreement:.2f}",
            cued[0] < 0.3 and cued[1] > 1.15 * cued[2] and agreement >= 0.95,
        ),
    ]


def retrieve_per_paragraph(
    memory: kn.Memory, text: tuple[str, ...], **overrides: float
) -> list[set[str]]:
    """Return the words that reading would retrieve for each paragraph."""
    state, results = memory.state, []
    tokens = state.vocabulary.encode(text)
    state.long_term.reserve_words(tokens)
    buffer = state.long_term.retrieve_words(tokens, state.params.model_copy(update=overrides))
    parts = (np.split(x, np.flatnonzero(x < 0) + 1)[:-1] for x in (tokens, buffer))
    for original, filled in zip(*parts, strict=True):
        results.append({state.vocabulary.words[i] for i in filled[len(original) - 1 : -1]})
    return results


def check_carry_over(memory: kn.Memory) -> Row:
    texts, split = sample_long_stories(500), memory.state.vocabulary.split
    later = [[set(split(" ".join(text[p + 1 :]))) for p in range(len(text))] for text in texts]

    def compute_hit_rate(**overrides: float) -> float:
        return np.mean(
            [
                len(words & remainder) / 5
                for text, remainders in zip(texts, later, strict=True)
                for words, remainder in zip(
                    retrieve_per_paragraph(memory, text, **overrides)[1:-1],
                    remainders[1:],
                    strict=False,
                )
            ]
        )

    carried, baseline = compute_hit_rate(carry_over=0.3), compute_hit_rate()
    return build_proposal_row(
        "Carry-over: retrieved words that come up later in the story",
        f"{carried:.2f} at 0.3, which lets the story's earlier words back in; "
        f"{baseline:.2f} without",
        carried - baseline >= 0.08 and baseline > 0.05,
    )


def score_topic(memory: kn.Memory, topic: str, query: str | None, by: str) -> float:
    relevant = np.array([topic in story.topics for story in load_stories("test")])
    order = memory.search(query, None, among=Corpus(load_documents("test")), by=by)["number"] - 1
    return compute_average_precision(relevant[order], relevant.sum())


def check_topic_search(memory: kn.Memory) -> Row:
    computed, baseline = (
        np.mean([score_topic(memory, *pair, by) for pair in TOPICS.items()])
        for by in ("memory", "tfidf")
    )
    return build_proposal_row(
        "Search for ten topics, mean average precision",
        f"{computed:.2f}; tf-idf {baseline:.2f}",
        computed - baseline >= 0.08 and baseline >= 0.3,
    )


def check_known_item_search() -> Row:
    """Check that query expansion does not degrade the search for one story by two of its words."""
    memory, rng = train_memory(load_documents("train")[:1000], 0), np.random.default_rng(0)
    state, ranks = memory.state, {"memory": [], "tfidf": []}
    for number, entry in enumerate(state.documents.entries[:150], 1):
        query = [state.vocabulary.words[i] for i in rng.choice(np.unique(entry.tokens)[1:], 2)]
        for by, values in ranks.items():
            order = memory.search(query, 100, by=by)["number"].to_numpy()
            values.append(compute_average_precision(order == number, 1))
    gain = np.subtract(*ranks.values())
    return build_proposal_row(
        "Search for one story by two of its words, mean reciprocal rank",
        "{:.2f}; tf-idf {:.2f}".format(*map(np.mean, ranks.values())),
        np.mean(ranks["memory"]) >= 0.45 and gain.mean() >= -2 * gain.std() / len(gain) ** 0.5,
    )


def check_filtering() -> list[Row]:
    rng, scores = np.random.default_rng(0), []
    for topic in TOPICS:
        permuted = [load_stories("train")[i] for i in rng.permutation(len(load_stories("train")))]
        relevant = [story.document for story in permuted if topic in story.topics][:30]
        irrelevant = [story.document for story in permuted if topic not in story.topics][:300]
        without_feedback, memory = (
            train_memory(relevant + irrelevant, 0, retrieved=0),
            kn.Memory(rng=0),
        )
        memory.feedback(accept=Corpus(relevant))
        stages = [
            score_topic(without_feedback, topic, None, "links"),
            score_topic(memory, topic, None, "links"),
        ]
        memory.feedback(reject=Corpus(irrelevant))
        scores.append(stages + [score_topic(memory, topic, None, by) for by in RANKINGS])
    none, accept, default, baseline, both = np.mean(scores, axis=0)
    return [
        build_proposal_row(
            "Filtering by the links alone, 30 accepted and 300 rejected, mean average precision",
            f"no feedback {none:.2f}, accept {accept:.2f}, both {both:.2f}; tf-idf {baseline:.2f}",
            min(accept - none, both - accept) >= 0.08,
        ),
        build_proposal_row(
            "The same by the default ranking",
            f"{default:.2f}; tf-idf {baseline:.2f}",
            default >= baseline >= 0.6,
        ),
    ]


def check_memory_weight() -> Row:
    texts, shares = load_documents("train")[:2000], []
    for weight in (0, 1, 4):
        run = kn.AssociativeMemory(texts, rng=0, retrieved=0, memory_weight=weight).run()
        last = run.records.tail(200)
        shares.append(np.average(last["known_share"], weights=last["working_edges"]))
    return build_proposal_row(
        "Memory in the fitness: share of working memory's links already known",
        "{:.2f}, {:.2f}, {:.2f} at λ = 0, 1, 4".format(*shares),
        shares[0] > 0.3 and min(np.diff(shares)) >= 0.02,
    )


def check_ageing() -> Row:
    def select_documents(split: str, topic: str, other: str) -> list:
        return [
            s.document for s in load_stories(split) if topic in s.topics and other not in s.topics
        ]

    training = (
        select_documents("train", "crude", "grain")[:200]
        + select_documents("train", "grain", "crude")[:50]
    )
    scores = []
    for half_life in (25, 0):
        memory = train_memory(training, 0, half_life=half_life, retrieved=0)
        grain, oil = (
            memory.search(top=None, among=select_documents("test", *pair), by="links")["score"]
            for pair in (("grain", "crude"), ("crude", "grain"))
        )
        scores.append(compute_auc(grain, oil))
    return build_proposal_row(
        "Ageing: after 200 oil stories and 50 on grain, grain ranks above oil, AUC",
        "{:.2f} at a half-life of 25; {:.2f} without ageing".format(*scores),
        scores[0] >= 0.68 and 0.3 <= scores[1] <= 0.5,
    )


def check_disambiguation(memory: kn.Memory) -> Row:
    split = memory.state.vocabulary.split
    contexts = [set(split(p)) for text in load_documents("test") for p in text.paragraphs]
    accuracies = []
    for pair in PSEUDO_WORDS:
        for sense, other in (pair, pair[::-1]):
            cases = [sorted(c - {sense}) for c in contexts if sense in c and other not in c]
            cases = [[word for word in case if word in memory] for case in cases if len(case) > 4]
            chosen = [memory.disambiguate(sense, case, pair)["sense"][0] for case in cases[:20]]
            accuracies.append(Counter(chosen)[sense] / len(chosen))
    return build_proposal_row(
        "Disambiguation of six pseudo-words, balanced accuracy",
        f"{np.mean(accuracies):.2f}; chance 0.50",
        np.mean(accuracies) >= 0.8,
    )


def check_taxonomy(memory: kn.Memory) -> Row:
    state = memory.state
    pairs = pd.read_csv(get_corpus_path("wordnet_pairs.tsv"), sep="\t", keep_default_na=False)
    pairs = pairs[pairs.map(memory.__contains__).all(axis=1)].map(state.vocabulary.numbers.get)
    words, indices = np.unique(pairs, return_inverse=True)
    (narrow, broad), subsumption = (
        indices.reshape(-1, 2).T,
        compute_subsumption(state.long_term, words),
    )
    rng = np.random.default_rng(0)
    x, y = np.tile(narrow, 20), rng.permutation(np.tile(broad, 20))
    score = compute_auc(subsumption[narrow, broad], subsumption[x, y][x != y])
    direction = np.mean(subsumption[narrow, broad] > subsumption[broad, narrow])
    counts = np.bincount(np.concatenate([e.tokens for e in state.documents.entries]) + 1)[words + 1]
    return build_proposal_row(
        f"Taxonomy (experimental): {len(pairs)} WordNet pairs",
        f"AUC {score:.2f} against re-paired; direction right in {direction:.2f}, by frequency "
        f"alone in {np.mean(counts[broad] > counts[narrow]):.2f}",
        score >= 0.55
        and direction >= 0.55
        and nx.is_directed_acyclic_graph(memory.taxonomy(top=500)),
    )


@kn.quiet()
def compute_rows() -> list[Row]:
    """Return all rows of this table."""
    memory = train_memory(load_documents("train"), 0)
    return [
        *check_diffusion(memory),
        check_topic_search(memory),
        check_known_item_search(),
        *check_filtering(),
        check_memory_weight(),
        check_ageing(),
        check_carry_over(memory),
        check_disambiguation(memory),
        check_taxonomy(memory),
    ]


if __name__ == "__main__":
    print_rows(compute_rows())
