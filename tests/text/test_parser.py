"""Sentences, node keys, clauses and propositions from a spaCy pipeline."""

import json
import pickle
import random

import pandas as pd
import pytest

import knownet as kn
from analysis import score_syntax
from knownet.io.tables.csv_writer import write_csv
from knownet.text.notation import parse_arguments
from knownet.text.parser import pipeline, tree
from knownet.text.parser.mentions import iter_content_words

GERMAN = "Der Wal ist kein Fisch, weil er Luft atmet. Die Kinder sahen am 3. Mai zwei Wale."


def parse_prose(prose, parser, **options):
    return kn.parse_propositions(kn.Text.from_prose(prose, parser=parser, **options))


def expand_notations(propositions):
    """Return each proposition with its embedded propositions written out."""
    notations = {unit.id: unit.cells["proposition"] for unit in propositions.units}

    def expand(notation):
        predicate, _, arguments = notation[:-1].partition("(")
        parts = [expand(notations[a]) if a in notations else a for a in arguments.split(", ")]
        return f"{predicate}({', '.join(parts)})"

    return list(map(expand, notations.values()))


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("The wolf chased the deer.", ["CHASE(wolf, deer)"]),
        ("The deer was chased by the wolf.", ["CHASE(wolf, deer)"]),
        ("The deer was chased.", ["CHASE(_, deer)"]),
        ("The girl gave the dog a bone.", ["GIVE(girl, bone, dog)"]),
        ("Heat is not a substance.", ["NEG-IS-A(heat, substance)"]),
        ("A whale isn’t a fish.", ["NEG-IS-A(whale, fish)"]),
        ("No whale is a fish.", ["NEG-IS-A(whale, fish)"]),
        ("A dolphin is a kind of mammal.", ["IS-A(dolphin, mammal)"]),
        ("A seal is not a fish but a mammal.", ["NEG-IS-A(seal, fish)", "IS-A(seal, mammal)"]),
        ("The water is cold.", ["COLD(water)"]),
        ("The key is in the drawer.", ["IN(key, drawer)"]),
        ("The fox caught a hen and ate it.", ["CATCH(fox, hen)", "EAT(fox, hen)"]),
        (
            "The cow does not eat meat or drink milk.",
            ["NEG-EAT(cow, meat)", "NEG-DRINK(cow, milk)"],
        ),
        ("Cats and dogs eat meat.", ["EAT(cat, meat)", "EAT(dog, meat)"]),
        ("The boy wanted to leave.", ["WANT(boy, LEAVE(boy))", "LEAVE(boy)"]),
        ("The man who sold the car smiled.", ["SMILE(man)", "SELL(man, car)"]),
        (
            "The boat sank because the rope broke.",
            ["SINK(boat)", "BREAK(rope)", "BECAUSE(SINK(boat), BREAK(rope))"],
        ),
        (
            "Marie Curie found radium. She named it. Curie smiled.",
            ["FIND(Marie Curie, radium)", "NAME(Marie Curie, radium)", "SMILE(Marie Curie)"],
        ),
        ("Mary met John. He thanked her.", ["MEET(Mary, John)", "THANK(John, Mary)"]),
        ("The dog saw the cats. They hissed.", ["SEE(dog, cat)", "HISS(cat)"]),
        ("The dog barked. It rained.", ["BARK(dog)", "RAIN(rain)"]),
    ],
)
def test_sentence_yields_expected_propositions(english_parser, prose, expected):
    assert expand_notations(parse_prose(prose, english_parser)) == expected


def test_unspecified_argument_is_not_a_concept():
    assert [argument.name for argument in parse_arguments("CHASE(_, deer)")] == ["deer"]


def test_lemma_depends_on_part_of_speech(english_parser):
    prose = "The leaves fell on Mars. She leaves a well-known saw. Vitamin C is not vitamin D."
    units = kn.Text.from_prose(prose, parser=english_parser).units
    assert {"leaf", "leave", "Mars", "saw", "well-known", "vitamin C", "vitamin D"} <= set(units)


def test_cached_lemmas_equal_those_of_the_pipeline(english_parser):
    prose = " ".join(kn.sample("lighthouse.txt").read_text("utf-8").split()[3:])
    tokens = [
        t for sentence in tree.iter_sentences([prose], english_parser) for t in sentence.tokens
    ]
    expected = [token.lemma_ for token in pipeline.load_pipeline(english_parser)(prose)]
    assert [token.lemma for token in tokens] == expected


def test_listed_phrase_is_one_unit(english_parser):
    text = kn.Text.from_prose("The knight passed out.", phrases=["pass out"], parser=english_parser)
    assert (text.units, text.notes) == (("knight", "pass out"), ())


def test_landscape_activates_the_referent_of_a_pronoun(english_parser):
    prose = "The wolf howled. Snow covered the hills. They glittered."
    parsed, plain = kn.Text.from_prose(prose, parser=english_parser), kn.Text.from_prose(prose)
    assert [parsed.units[i] for i in parsed.cycles[2]] == ["hill", "glitter"]
    activations = [kn.Landscape(t, space="none").run().learner.activation for t in (parsed, plain)]
    assert activations[0]["hill"] > activations[1]["hill"]


def test_content_words_are_listed_by_paragraph(english_parser):
    words = iter_content_words(["The wolves howled.", "", "It sang."], english_parser)
    assert list(words) == [["wolf", "howl"], [], ["sing"]]


def test_clause_cycles_keep_a_shared_subject(english_parser):
    prose = "The heart pumps blood to the lungs and sends it to the body."
    propositions = parse_prose(prose, english_parser, cycles="clauses")
    assert [passage.text for passage in propositions.passages] == [
        "The heart pumps blood to the lungs",
        "and sends it to the body.",
    ]
    assert "heart" in propositions.units[propositions.cycles[1][0]].concepts


def test_heading_fragment_formula_and_run_on_get_fallback_rows(english_parser):
    run_on = "The dog saw " + "the cat of " * 80 + "Rome."
    prose = f"Ocean Life\n\nWhales eat krill.\n\nWhat a day!\n\nE = mc2.\n\n{run_on}"
    propositions = parse_prose(prose, english_parser)
    assert (len(propositions.cycles), propositions.fallback_count) == (5, 4)
    assert kn.ConstructionIntegration(propositions).run().summary["fallback_rows"] == 4


def test_long_paragraph_is_chunked_between_sentences(english_parser, monkeypatch):
    prose = "The wolf chased the deer. Dr. Okoye watched it. " * 6
    expected = parse_prose(prose, english_parser).table()
    monkeypatch.setattr(tree, "MAX_CHUNK_CHARACTERS", 100)
    pd.testing.assert_frame_equal(parse_prose(prose, english_parser).table(), expected)


@pytest.mark.parametrize("cycles", ["sentences", "clauses"])
def test_damaged_prose_keeps_every_cycle_and_round_trips(english_parser, cycles, tmp_path):
    rng, words = random.Random(1), kn.sample("lighthouse.txt").read_text("utf-8").split()
    for token in [*"()[]\"';,-=_", "T1", "NA", "n't", "which", "=1+1", "😀"] * 2:
        words.insert(rng.randrange(len(words)), token)
    text = kn.Text.from_prose(" ".join(words), parser=english_parser, cycles=cycles)
    propositions = kn.parse_propositions(pickle.loads(pickle.dumps(text)))
    assert len(propositions.cycles) == len(text.cycles)
    write_csv(propositions.table(), tmp_path / "table.csv")
    assert kn.read_text(tmp_path / "table.csv").table().equals(propositions.table())


def test_text_without_a_parser_is_parsed_like_its_file(english_parser):
    path = kn.sample("lighthouse.txt")
    expected = kn.parse_propositions(path, parser=english_parser).table()
    assert kn.parse_propositions(kn.read_text(path)).table().equals(expected)


def test_unit_table_has_one_main_row_per_unit(english_parser, file):
    path = file("units.csv", "cycle,text\n1,The old dog barked\n1,and so\n2,?\n3,It slept\n")
    assert len(kn.Propositions.from_text(kn.read_text(path)).units) == 4
    assert kn.parse_propositions(path, parser=english_parser).ids == [
        "T1",
        "T1.1",
        "T2",
        "T3",
        "T4",
    ]


def test_ci_has_a_row_for_each_of_43_units(data):
    result = kn.ConstructionIntegration(data / "recall/cutler/flight.csv").run()
    assert len(result.learner.recalled) == 43


def test_german_has_sentences_lemmas_and_clauses(german_parser):
    text = kn.Text.from_prose(GERMAN, parser=german_parser)
    assert (text.language, len(text.cycles)) == ("de", 2)
    assert {"Wal", "atmen", "Kind"} <= set(text.units)
    assert expand_notations(kn.Propositions.from_text(text))[:2] == [
        "NEG-CLAUSE(Wal, Fisch)",
        "CLAUSE(Luft, atmen)",
    ]
    clauses = kn.Text.from_prose(GERMAN, parser=german_parser, units="clauses").units
    assert clauses[:2] == ("Der Wal ist kein Fisch,", "weil er Luft atmet.")


@pytest.mark.parametrize("options", [["--space", "spacy:de_core_news_md"], ["--model", "ci"]])
def test_german_run_records_its_parser(german_parser, cli, file, tmp_path, options):
    path = file("wal.txt", GERMAN)
    assert cli("read", path, "--parser", german_parser, "--out", "run", *options)[0] == 0
    assert f'"parser": "{german_parser}"' in (tmp_path / "run/run.json").read_text("utf-8")


def test_language_must_match_the_parser(english_parser):
    with pytest.raises(kn.ParameterError, match="is for English, but the language is German"):
        kn.Text.from_prose(GERMAN, parser=english_parser, language="de")
    with pytest.raises(kn.InputError, match="looks like German"):
        kn.Text.from_prose(GERMAN, parser=english_parser)


def test_pipeline_is_loaded_once(english_parser):
    assert pipeline.load_pipeline(english_parser) is pipeline.load_pipeline(english_parser)


def test_pipeline_directory_is_loaded(english_parser):
    directory = pipeline.load_pipeline(english_parser).path
    assert parse_prose("Wolves hunt deer.", directory).settings["parser"] == str(directory)


def test_pipeline_without_a_parser_is_rejected(english_parser, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(kn.InputError, match="has no dependency parser"):
        parse_prose("Wolves hunt deer.", tmp_path)


def test_missing_pipeline_error_has_the_install_command(english_parser, cli):
    status, _, error = cli("read", kn.sample("whale.txt"), "--parser", "en_core_web_trf")
    assert status == 2
    assert "python -m spacy download en_core_web_trf" in error
    with pytest.raises(kn.InputError, match="neither an installed spaCy pipeline"):
        pipeline.load_pipeline("numpy")


def test_missing_extra_error_has_both_install_commands(monkeypatch):
    monkeypatch.setattr(pipeline, "find_spec", lambda name: None)
    with pytest.raises(
        kn.KnownetError, match=r"pip install .*\[parser\].* download en_core_web_lg"
    ):
        pipeline.load_pipeline("en_core_web_lg")


def test_parse_command_records_its_inputs_and_counts(english_parser, cli, tmp_path):
    beliefs = kn.sample("whale-beliefs.txt")
    arguments = ["parse", kn.sample("whale.txt"), "--knowledge", beliefs, "--out", "run", "--json"]
    summary = json.loads(cli(*arguments)[1])
    assert (summary["inferences"], summary["contradictions"], summary["fallback_rows"]) == (1, 1, 0)
    manifest = json.loads((tmp_path / "run/run.json").read_text("utf-8"))
    assert (manifest["settings"]["parser"], len(manifest["inputs"])) == (english_parser, 2)
    assert cli(*arguments)[0] == 2  # a corrected table is not replaced without --force


def test_accuracy_on_held_out_documents(english_parser, data):
    scores = score_syntax.score_rules(data, "test")
    scores |= score_syntax.score_parser(data, "test", english_parser)
    f1 = {name: score.f1 for name, score in scores.items()}
    assert f1["Clause boundaries, parser"] > 0.84 > f1["Clause boundaries, built-in rules"] > 0.65
    assert f1["Clause boundaries, at every , ; :"] < 0.65
    assert f1["Subjects and objects, parser"] > 0.85
    assert f1["Subjects and objects, the pipeline's arcs"] < 0.85


def test_heat_example_yields_its_beliefs_and_inference(english_parser):
    matches = score_syntax.count_heat_matches(english_parser)
    assert matches["with embedding reduced"] == ["T1", "T6", "T7", "K1", "K2", "INF1"]


def test_long_run_of_punctuation_is_not_tokenized(english_parser):
    (sentence, *_) = tree.iter_sentences([f"Wolves {'&' * 3000} howl"], english_parser)
    assert len(sentence.tokens) < 10
