"""Alignment, negation, controls and accuracy of the scoring of written recalls."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from analysis import fit_scoring
from knownet.studies.protocols import alignment
from knownet.studies.protocols.matching import WEIGHTS
from knownet.studies.protocols.negation import Polarity, mark_polarity
from knownet.text.languages import LANGUAGES
from knownet.text.spaces.loading import load_space

UNITS = [
    "A farmer planted barley in the spring.",
    "Heavy rain flooded the lower field.",
    "His daughter dug a ditch to the river.",
    "The water did not reach the barn.",
    "Neighbours brought seed from the village.",
    "The harvest was large.",
]
TEXT = kn.Text.from_cycles(UNITS)


def score_transcript(transcript, text=TEXT, **options):
    return kn.score_protocols(text, {"P": transcript}, **options).scores


def find_recalled_units(transcript, text=TEXT, **options):
    return score_transcript(transcript, text, **options).query("recalled")["unit"].tolist()


def compute_dense_posteriors(emission, stay):
    """Run the forward-backward algorithm with full transition matrices."""
    count = emission.shape[1]
    distance = np.arange(count) - np.arange(count)[:, None]
    decay = alignment.JUMP_DECAY
    weights = np.where(
        distance > 0, decay ** (distance - 1.0), alignment.BACKWARD_WEIGHT * decay**-distance
    )
    jumps = alignment.UNIFORM_SHARE / count + (1 - alignment.UNIFORM_SHARE) * (1 - decay) * weights
    jumps /= jumps.sum(axis=1, keepdims=True)
    transitions = [p * np.eye(count) + (1 - p) * jumps for p in stay]
    forward, backward = [np.eye(count)[0]], [np.ones(count)]
    for likelihood, transition in zip(emission, transitions, strict=True):
        forward.append(forward[-1] @ transition * likelihood)
    for likelihood, transition in zip(emission[:0:-1], transitions[:0:-1], strict=True):
        backward.insert(0, transition @ (backward[0] * likelihood))
    joint = np.array(forward[1:]) * backward
    return joint / joint.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 1), (12, 2), (40, 30)])
def test_posteriors_equal_the_dense_algorithm(shape):
    rng = np.random.default_rng(0)
    emission, stay = rng.lognormal(size=shape), rng.random(shape[0])
    expected = compute_dense_posteriors(emission, stay)
    np.testing.assert_allclose(alignment.compute_posteriors(emission, stay), expected, rtol=1e-9)


def test_posteriors_of_a_long_protocol_do_not_underflow():
    emission = np.random.default_rng(0).lognormal(sigma=4, size=(20_000, 5))
    posteriors = alignment.compute_posteriors(emission, np.full(20_000, 0.85))
    np.testing.assert_allclose(posteriors.sum(axis=1), 1)


@pytest.mark.parametrize("indices", [[0], [3], [1, 4], [5, 2, 0], range(6), range(5, -1, -1)])
def test_verbatim_units_are_credited_in_any_order(indices):
    transcript = " ".join(UNITS[index] for index in indices)
    assert find_recalled_units(transcript) == sorted(index + 1 for index in indices)


def test_paraphrase_is_credited_with_its_evidence():
    scores = score_transcript("A farmer grew barley. Then rainfall flooded his fields, sadly.")
    assert scores.query("recalled")["unit"].tolist() == [1, 2]
    assert "rainfall flooded his fields" in scores["evidence"][1]
    assert "farmer" not in scores["evidence"][1]


def test_order_decides_between_identical_units():
    units = [
        "Mia packed her bags",
        "The bell rang",
        "She boarded a train",
        "Snow covered the track",
    ]
    text = kn.Text.from_cycles([*units, "The bell rang", "A guard checked tickets"])
    early = score_transcript("Mia packed her bags. The bell rang. She boarded a train.", text)
    late = score_transcript("Snow covered the track. The bell rang. A guard checked tickets.", text)
    assert early["probability"][1] > 0.9 > 0.5 > early["probability"][4]
    assert late["probability"][4] > 0.9 > 0.5 > late["probability"][1]


@pytest.mark.parametrize(
    ("unit", "statement"),
    [
        (1, "A farmer did not plant barley in the spring."),
        (1, "The farmer never planted barley in the spring."),
        (2, "Heavy rain didn’t flood the lower field."),
        (2, "heavy rain didnt flood the lower field"),
        (2, "No rain flooded the lower field."),
        (2, "It is not true that heavy rain flooded the lower field."),
        (3, "His daughter failed to dig a ditch to the river."),
        (3, "His daughter did not make a ditch to the river."),
        (4, "The water reached the barn."),
        (5, "Nobody brought seed from the village."),
        (6, "The harvest was not large."),
    ],
)
def test_opposite_polarity_is_not_credited(unit, statement):
    assert find_recalled_units(statement) == []
    story = [statement if number == unit else text for number, text in enumerate(UNITS, 1)]
    result = kn.score_protocols(TEXT, {"P": "\n".join(story)})
    assert result.scores.query("not recalled")["unit"].tolist() == [unit]
    assert result.details.query("negated")["unit"].tolist() == [unit]


@pytest.mark.parametrize(
    ("unit", "statement"),
    [
        (4, "The water never reached the barn."),
        (2, "He was not happy because heavy rain flooded the lower field."),
        (2, "Not only did heavy rain flood the lower field."),
        (3, "I don't remember why his daughter dug a ditch to the river."),
    ],
)
def test_other_negators_do_not_prevent_credit(unit, statement):
    assert find_recalled_units(statement) == [unit]


def test_every_language_can_be_marked():
    for language in LANGUAGES:
        assert mark_polarity(["xyz"], [2], [True], language) == [Polarity.AFFIRMATIVE]


def test_german_is_scored_by_lemmas_without_a_space():
    units = ["Der Hund fand einen Knochen im Wald.", "Die Katze schlief auf dem warmen Dach."]
    text = kn.Text.from_cycles(units, language="de")
    transcript = "Der Hund findet Knochen im Wald. Die Katze schlief nicht auf dem warmen Dach."
    assert find_recalled_units(transcript, text, space="none") == [1]
    with pytest.raises(kn.InputError, match="space is English"):
        score_transcript(transcript, text)


def test_word_vectors_decide_which_words_are_synonyms(file):
    text = kn.Text.from_cycles(["wolf howl", "river freeze"])
    lines = ["wolf 1 0 0 0", "howl 0 1 0 0", "river 0 0 1 0", "freeze 0 0 0 1"]
    space = file("vectors.txt", "\n".join([*lines, "piano 0 0 1 0", "dance 0 0 0 1"]))
    assert find_recalled_units("piano dance", text, space=space) == [2]
    assert find_recalled_units("piano dance", text) == []


@pytest.mark.embeddings
def test_sentence_transformer_is_accepted_as_space():
    space = "hf:sentence-transformers/all-MiniLM-L6-v2"
    assert find_recalled_units("Heavy rainfall flooded the lower meadow.", space=space) == [2]


@pytest.mark.parametrize("transcript", ["", " \n", None, "...", "the of and"])
def test_protocol_without_content_scores_zero(transcript):
    scores = score_transcript(transcript)
    assert (scores["probability"] == 0).all()
    assert (scores["evidence"] == "").all()


def test_unrelated_protocol_scores_near_zero():
    unrelated = kn.sample("lighthouse.txt").read_text(encoding="utf-8")
    probabilities = score_transcript(unrelated)["probability"]
    assert probabilities.mean() < 0.05
    assert find_recalled_units(f"{unrelated} {UNITS[2]}") == [3]


def test_probabilities_do_not_depend_on_other_protocols():
    protocols = kn.score_protocols(kn.sample("lighthouse.txt"), kn.sample("lighthouse_recalls.csv"))
    alone = score_transcript(protocols.transcripts["P03"], kn.sample("lighthouse.txt"))
    together = protocols.scores.query("participant == 'P03'")
    assert alone["probability"].tolist() == together["probability"].tolist()


WORDS = st.sampled_from([*" ".join(UNITS).split(), "not", "I", "n't", "\n", "😀", "42", "—", "é"])


@given(st.lists(WORDS | st.text(max_size=4), max_size=30).map(" ".join))
def test_any_transcript_gives_probabilities_and_evidence_from_it(transcript):
    result = kn.score_protocols(TEXT, {"P": transcript})
    assert result.scores["probability"].between(0, 1).all()
    assert (result.scores.query("recalled")["evidence"] != "").all()
    words = " ".join(result.transcripts["P"].split())
    assert all(evidence in words for evidence in result.scores["evidence"])


@pytest.fixture(scope="module")
def stories(data):
    with kn.quiet():
        yield fit_scoring.read_stories(data / "human/protocols")


def test_shipped_weights_are_the_fitted_ones(stories):
    # Corrections to the lemma dictionary move the weights slightly.
    assert fit_scoring.fit_weights(stories) == pytest.approx(WEIGHTS, abs=0.1)


def test_held_out_accuracy_exceeds_the_baseline_and_the_controls(stories):
    weights = fit_scoring.fit_held_out_weights(stories)

    def measure_variant(variant):
        table = fit_scoring.build_feature_table(variant, load_space(None))
        return fit_scoring.measure_accuracy(table, fit_scoring.predict_held_out(weights, table))

    scorer = measure_variant(stories)
    assert (scorer.loc["r"] >= [0.73, 0.73, 0.55]).all()
    assert (scorer.loc["totals"] >= [0.9, 0.89, 0.85]).all()
    table = fit_scoring.build_feature_table(stories, None)
    baseline = fit_scoring.measure_accuracy(table, fit_scoring.compute_overlap(stories))
    assert (scorer.loc["r"] > baseline.loc["r"] + 0.1).all()
    shuffled = measure_variant(fit_scoring.shuffle_transcripts(stories, str.split))
    assert (shuffled.loc[["r", "mean"]] < scorer.loc[["r", "mean"]]).all(axis=None)
    assert (measure_variant(fit_scoring.substitute_unrelated(stories)).loc["mean"] < 0.04).all()
