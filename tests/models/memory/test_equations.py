"""The equations on hand-computed cases, and the kernels against the equations."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.models.memory import equations, kernels, queries, retrieval

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay"]
TEXT = ["ant bee cat dog", "ant bee eel", "bee fox gnu eel"]
paragraphs = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)
corpora = st.lists(st.lists(paragraphs, min_size=1, max_size=4), min_size=1, max_size=6)


def to_matrix(graph, words):
    """Return the weights of `graph` among `words`, which need not all be nodes."""
    return np.array(
        [[graph.get_edge_data(u, v, {}).get("weight", 0) for v in words] for u in words]
    )


def test_fitness_and_attachment_match_hand_computed_values():
    words, incidence = equations.build_incidence([paragraph.split() for paragraph in TEXT])
    assert words == WORDS[:7]
    fitness = equations.compute_fitness(incidence)[0]
    assert fitness == pytest.approx([1, 2 / 3, 1 / 2, 1 / 2, 1 / 3, 0, 0])
    probabilities = equations.compute_attachment_probabilities(fitness[1:3], np.array([3, 1]))
    assert probabilities == pytest.approx([0.8, 0.2])


@given(st.lists(st.lists(st.integers(0, 9), max_size=7), min_size=1, max_size=4))
def test_index_buffer_matches_incidence_matrix(word_lists):
    tokens = np.array([word for part in word_lists for word in (*part, -1)], np.int32)
    words, members, start = kernels.index_buffer(tokens)
    expected_words, incidence = equations.build_incidence(word_lists)
    assert words.tolist() == expected_words
    assert [sorted(part) for part in np.split(members, start[1:-1])] == [
        np.flatnonzero(column).tolist() for column in incidence.T
    ]


@pytest.mark.parametrize("directed", [False, True])
def test_link_frequencies_match_equations(directed):
    run_count, rng = 3000, np.random.default_rng(1)
    memory = kn.Memory(rng=1, partners=2, retrieved=0, directed=directed)
    memory.learn([TEXT] * run_count, again=True)
    words, incidence = equations.build_incidence([paragraph.split() for paragraph in TEXT])
    fitness, actual = equations.compute_fitness(incidence), memory.get_weights(words).to_numpy()

    def compute_max_error(fitness, **options):
        expected = np.zeros_like(fitness)
        for _ in range(run_count):
            adjacency = equations.grow_working_memory(fitness, 2, rng, directed, **options)
            expected = equations.update_weights(expected, adjacency)
        assert np.array_equal(expected > 0, actual > 0)
        return np.abs(expected - actual).max() / run_count

    assert compute_max_error(fitness) < 0.055  # three standard errors of the most variable link
    assert compute_max_error(fitness, attachment_rule=lambda u, _: u / u.sum()) > 0.08
    assert compute_max_error(np.sign(fitness)) > 0.08


@pytest.mark.parametrize(("memory_weight", "expected"), [(0, 1 / 2), (3, 4 / 5)])
def test_memory_weight_multiplies_fitness(memory_weight, expected):
    fitness = equations.bias_fitness(np.ones(2), np.array([np.e - 1, 0]), memory_weight)
    probabilities = equations.compute_attachment_probabilities(fitness, np.ones(2))
    assert probabilities[0] == pytest.approx(expected)
    prior = nx.Graph([("ant", "bee", {"weight": np.e - 1})])
    settings = {"prior": prior, "partners": 1, "retrieved": 0, "learners": 600, "rng": 1}
    model = kn.AssociativeMemory(
        ["ant bee cat"], memory_weight=memory_weight, directed=True, **settings
    )
    model.step()
    is_linked = [reader.working_memory().has_edge("ant", "bee") for reader in model.learners]
    assert np.mean(is_linked) == pytest.approx(expected, abs=0.06)


@given(corpora, st.integers(1, 4), st.booleans(), st.sampled_from([0, 2]))
def test_long_term_weights_match_update_equation(texts, partners, directed, half_life):
    model = kn.AssociativeMemory(
        texts, rng=1, again=True, partners=partners, directed=directed, half_life=half_life
    )
    expected, snapshots = np.zeros((len(WORDS), len(WORDS))), []
    for text in texts:
        previous_nodes = set(model.graph)
        model.step()
        working_memory = model.working_memory()
        text_words = set(" ".join(text).split())
        assert {w for w, kind in working_memory.nodes(data="kind") if kind == "read"} == text_words
        assert set(working_memory) - text_words <= previous_nodes
        assert working_memory.is_directed() == directed
        assert not nx.number_of_selfloops(working_memory)
        assert working_memory.number_of_edges() <= partners * len(working_memory)
        adjacency = to_matrix(working_memory, WORDS)
        adjacency = adjacency if directed else np.triu(adjacency)
        expected = equations.update_weights(expected, adjacency, half_life)
        snapshots.append(to_matrix(model.graph, WORDS))
        assert snapshots[-1] == pytest.approx(expected)
    frames = [to_matrix(frame.to_networkx(), WORDS) for frame in model.result().frames]
    assert np.array_equal(frames, snapshots)


def test_weights_halve_after_one_half_life():
    assert equations.compute_ageing_divisor(3) ** 3 == pytest.approx(2)
    assert equations.compute_ageing_divisor(0) == 1


@pytest.fixture(scope="module")
def news(data):
    return kn.read_corpus(data / "corpora/reuters100.jsonl").documents


def test_approximate_retrieval_matches_exact_diffusion(news):
    memory = kn.Memory(rng=1)
    memory.learn(news)
    state, overlaps, control_overlaps = memory.state, [], []
    for text in news:
        tokens = state.vocabulary.encode(text.paragraphs[:1])
        word_ids = state.long_term.retrieve_words(tokens, state.params)[len(tokens) - 1 : -1]
        approximate, cue = {state.vocabulary.words[i] for i in word_ids}, np.unique(tokens[:-1])
        for discount, results in ((state.params.hub_discount, overlaps), (0, control_overlaps)):
            exact = queries.find_associations(state, cue, 5, hub_discount=discount)
            results.append(len(approximate & set(exact["word"])) / 5)
    assert np.mean(overlaps) >= 0.95 > np.mean(control_overlaps)


def test_retrieval_index_keeps_strongest_links_sorted(news, monkeypatch):
    monkeypatch.setattr(retrieval, "MAX_ROW_LENGTH", 16)
    memory = kn.Memory(rng=1, half_life=50)
    memory.learn(news[:30])
    long_term = memory.state.long_term
    rows, upper = long_term._retrieval_index.rows, long_term.to_upper_triangle()
    weights = ((upper + upper.T) * long_term.scale).astype(np.float32).toarray()
    for word, row in enumerate(weights):
        expected = np.argsort(-row, kind="stable")[: min(16, np.count_nonzero(row))]
        actual = rows.neighbours[rows.start[word] :][: rows.length[word]]
        assert actual.tolist() == expected.tolist()
