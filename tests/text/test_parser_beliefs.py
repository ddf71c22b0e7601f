"""Beliefs in plain words: their files, placement, inferences and contradictions."""

import json
import random
from itertools import combinations

import docx
import pytest

import knownet as kn
from knownet.text import beliefs
from knownet.text.beliefs import read_beliefs
from knownet.text.inference import derive_inferences, find_contradictions
from knownet.text.parser.statements import Statement

WHALE_BELIEFS = ["A whale is a fish.", "A mammal is not a fish."]


def parse_with_beliefs(prose, parser, knowledge=WHALE_BELIEFS):
    return kn.parse_propositions(kn.Text.from_prose(prose, parser=parser), knowledge=knowledge)


def list_inferences(propositions):
    return [(u.cells["proposition"], u.label) for u in propositions.units if u.kind == "INF"]


def test_whale_table(english_parser):
    table = parse_with_beliefs("A whale is a mammal.", english_parser).table()
    assert table[["id", "proposition", "premises", "contradicts", "label"]].values.tolist() == [
        ["T1", "IS-A(whale, mammal)", "", "", "A whale is a mammal"],
        ["K1", "IS-A(whale, fish)", "", "", "A whale is a fish"],
        ["K2", "NEG-IS-A(mammal, fish)", "", "", "A mammal is not a fish"],
        ["INF1", "NEG-IS-A(whale, fish)", "T1 K2", "K1", "A whale is not a fish"],
    ]


@pytest.mark.parametrize(
    "prose",
    [
        "A whale is a mammal.",
        kn.sample("whale.txt").read_text("utf-8"),
        "Whales live in the sea. They look like fish. But a whale is a mammal. It breathes air.",
    ],
    ids=["one sentence", "sample", "premise from an earlier cycle"],
)
def test_inference_skill_decides_the_misconception(english_parser, prose):
    propositions = parse_with_beliefs(prose, english_parser)
    result = kn.CECI(propositions, vary={"inference_skill": [0.05, 0.9]}).run()
    assert result.learners["keeps_misconception"].tolist() == [1, 0]


def test_belief_enters_at_the_first_mention_of_a_concept(english_parser):
    table = parse_with_beliefs(
        "The sea is deep. A whale dives. It is a mammal.", english_parser
    ).table()
    cycles = dict(zip(table["id"], table["cycle"], strict=True))
    assert [cycles[name] for name in ("K1", "K2", "INF1")] == ["2", "3", "3"]


@pytest.mark.parametrize(
    ("prose", "belief", "expected"),
    [
        ("Whales are marine mammals.", "mammals aren't fish", "Whales are not fish"),
        ("A whale is a mammal.", "No fish is a mammal", "A whale is not a fish"),
        ("A whale is a mammal.", "Mammals are animals", "A whale is an animal"),
        ("A whale is a mammal.", "Mammals have hair", "A whale has hair"),
        ("Mammals do not lay eggs.", "I think that a bat is a mammal", "A bat does not lay eggs"),
        ("A whale is a mammal.", "Some mammals are pets", None),
        ("A whale is a mammal.", "Small mammals are pets", None),
        ("A whale is a mammal.", "A dog is a mammal", None),
        ("A whale is not a mammal.", "A mammal is not a fish", None),
        ("Is a whale a mammal?", "A mammal is not a fish", None),
        ("A whale may be a mammal.", "A mammal is not a fish", None),
        ("People think that a whale is a mammal.", "A mammal is not a fish", None),
        ("If a whale is a mammal, it has hair.", "A mammal is not a fish", None),
        ("A whale is a mammal or a bird.", "A mammal is not a fish", None),
    ],
)
def test_only_valid_syllogisms_are_derived(english_parser, prose, belief, expected):
    inferences = list_inferences(parse_with_beliefs(prose, english_parser, [belief]))
    assert [label for _, label in inferences] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("prose", "belief", "expected_count"),
    [
        ("Penguins cannot fly.", "Penguins fly", 1),
        ("Ice does not float.", "Ice floats", 1),
        ("Viruses are not killed by antibiotics.", "Antibiotics kill viruses", 1),
        ("Penguins do not swim at night.", "Penguins swim", 0),
        ("Some birds do not fly.", "Some birds fly", 0),
        ("Sharks are not eaten.", "Sharks eat", 0),
    ],
)
def test_contradiction_requires_the_same_claim(english_parser, prose, belief, expected_count):
    assert len(parse_with_beliefs(prose, english_parser, [belief]).contradictions) == expected_count


@pytest.mark.parametrize("seed", range(5))
def test_indexed_search_matches_a_pairwise_search(seed):
    rng = random.Random(seed)
    claims = [
        (a, b, is_negated) for a in "abcdef" for b in "abcdef" for is_negated in (False, True)
    ]
    claims = rng.sample([claim for claim in claims if claim[0] != claim[1]], 20)
    statements = [
        Statement("IS-A", (a, b), is_negated=is_negated, is_asserted=True, is_generic=True)
        for a, b, is_negated in claims
    ]
    assert set(find_contradictions(statements)) == {
        (i, j) for i, j in combinations(range(20), 2) if claims[i][:2] == claims[j][:2]
    }
    expected = set()
    for t in range(12):
        for k in range(12, 20):
            for (a, b, is_denied), rule in ((claims[t], claims[k]), (claims[k], claims[t])):
                classes = [rule[:2], rule[1::-1]] if rule[2] else [rule[:2]]
                conclusions = {(a, c, rule[2]) for s, c in classes if s == b and c != a}
                expected |= set() if is_denied else conclusions - {*claims[: t + 1], *claims[12:]}
    conclusions = [inference.conclusion for inference in derive_inferences(statements, 12)]
    assert sorted((*c.arguments, c.is_negated) for c in conclusions) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.txt", "A whale is a fish\nA mammal is not a fish\n"),
        ("b.txt", "a whale is a fish\r\n\r\na mammal is not a fish"),
        ("b.txt", "My beliefs:\n- A whale is a fish;\n• a mammal is not a fish"),
        ("b.txt", "Beliefs about whales\n\n1. A whale is a fish\n2) A mammal is\n   not a fish"),
        ("b.txt", "a) A whale's a fish\n(b)\t“A mammal is not a fish”"),
        ("b.txt", "A WHALE IS A FISH\nK2: I think a mammal is not a fish"),
        ("b.md", "# Whales\nA whale is a **fish**\nA mammal is not a fish"),
        ("b.csv", "A whale is a fish\nA mammal is not a fish\n"),
        ("b.csv", "Class 5\n\nBeliefs\nA whale is a fish\nA mammal is not a fish\n"),
        (
            "b.csv",
            "no;Statement;note\n1;A whale is a fish;very common\n2;A mammal is not a fish;\n",
        ),
        ("b.csv", "id,answer\n1,A whale is a fish\n2,A mammal is not a fish\n"),
    ],
)
def test_typed_belief_file_equals_the_clean_one(file, name, content):
    assert [belief.text for belief in read_beliefs(file(name, content))[0]] == WHALE_BELIEFS


def test_word_list_equals_the_clean_file(tmp_path):
    document = docx.Document()
    document.add_heading("What pupils think")
    for belief in WHALE_BELIEFS:
        document.add_paragraph(belief.rstrip("."), style="List Bullet")
    document.save(tmp_path / "b.docx")
    assert [belief.text for belief in read_beliefs(tmp_path / "b.docx")[0]] == WHALE_BELIEFS


def test_unquoted_commas_stay_in_a_single_column(file):
    path = file("b.csv", "belief\nWhales, like sharks, are fish\nSeals, like whales, are fish\n")
    assert read_beliefs(path)[0][0].text == "Whales, like sharks, are fish."


def test_prior_column_sets_the_priors(english_parser, file):
    path = file("b.csv", "belief;prior\nA whale is a fish;0,5\nA mammal is not a fish;\n")
    propositions = parse_with_beliefs("A whale is a mammal.", english_parser, path)
    assert [unit.prior for unit in propositions.units] == [0, 0.5, beliefs.DEFAULT_PRIOR, 0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", "Beliefs:\n", "has no beliefs"),
        ("b.csv", "belief,prior\nA whale is a fish,3\n", "row 2: the prior must be from 0 to 1"),
        ("b.csv", "a,b\nA whale is a fish,A bat is a bird\n", "name the column"),
        ("b.txt", "A whale is a fish.\n" * 5001, "limit of 5,000 beliefs"),
    ],
    ids=["empty", "prior", "two columns", "limit"],
)
def test_invalid_belief_file_is_rejected(file, name, content, message):
    with pytest.raises(kn.InputError, match=message):
        read_beliefs(file(name, content))


@pytest.mark.parametrize(
    ("belief", "message"), [("Mars is red", "no concept of the text"), ("A big whale", "not parse")]
)
def test_unusable_belief_warns_and_keeps_its_row(english_parser, belief, message):
    with pytest.warns(kn.KnownetWarning, match=message):
        propositions = parse_with_beliefs("A whale is a mammal.", english_parser, [belief])
    assert propositions.units[-1].label.startswith(belief)


def test_written_table_gives_the_same_run_and_can_be_corrected(english_parser, cli, tmp_path):
    inputs = [kn.sample("whale.txt"), "--parser", english_parser]
    inputs += ["--knowledge", kn.sample("whale-beliefs.txt")]
    assert cli("parse", *inputs, "--out", "parsed")[0] == 0
    table = tmp_path / "parsed/propositions.csv"
    for name, arguments in {"prose": inputs, "table": [table]}.items():
        output = cli("read", *arguments, "--model", "ceci", "--out", name)[1]
        assert "Misconception K1: given up." in output
        assert (tmp_path / name / "propositions.csv").read_bytes() == table.read_bytes()
    assert len({(tmp_path / n / "activation.csv").read_bytes() for n in ("prose", "table")}) == 1
    table.write_text(table.read_text("utf-8").replace("T1 K2,K1", "T1 K2,"), encoding="utf-8")
    assert not kn.read_text(table).contradictions


def test_knowledge_option_takes_a_file_and_a_factor(english_parser, cli, tmp_path):
    arguments = ["read", kn.sample("whale.txt"), "--model", "ceci", "--knowledge", "2"]
    arguments += ["--knowledge", kn.sample("whale-beliefs.txt"), "--out", "run"]
    assert "needs a parser" in cli(*arguments)[2]
    assert cli(*arguments, "--parser", english_parser)[0] == 0
    manifest = json.loads((tmp_path / "run/run.json").read_text("utf-8"))
    assert (manifest["parameters"]["knowledge"], len(manifest["inputs"])) == (2, 2)


@pytest.mark.parametrize("name", ["inference_skill", "knowledge"])
def test_ceci_warns_about_a_varied_parameter_without_effect(name):
    with pytest.warns(kn.KnownetWarning, match=f"{name} has no effect"):
        result = kn.CECI(kn.sample("whale.txt"), vary={name: [0.1, 0.9]}).run()
    assert any(f"{name} has no effect" in note for note in result.notes)
    assert len(kn.CECI(vary={name: [0.1, 0.9]}).run().learners) == 2  # the heat table has both
