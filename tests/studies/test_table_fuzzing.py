"""Corrupted tables of responses, problem lists, activation tables, corpora and grids fail cleanly.

KNOWNET_FUZZ=100 runs a hundred times as many mutations.
"""

import os
import random
import warnings
from contextlib import suppress

import networkx as nx
import pytest

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.documents.key_terms import read_key_terms
from knownet.io.tables.fluency import FluencyFormat, read_fluency
from knownet.io.tables.node_values import read_node_values
from knownet.models.multiplication.problems import Problems
from knownet.studies.fitting.multiplication import build_multiplication_problem
from knownet.studies.human_data import read_studies
from knownet.studies.protocols.transcripts import load_transcripts
from knownet.studies.protocols.units import load_units
from knownet.studies.reading_predictors import build_propositions
from knownet.sweeps.grid import validate_grid
from knownet.sweeps.notation import parse_grid
from knownet.text.beliefs import read_beliefs

MUTATION_COUNT = 150 * int(os.environ.get("KNOWNET_FUZZ", "1"))
FRAGMENTS = [
    *',;\t\n"{}[]:=x.-? ',
    *("", "0", "9", "99999", "1e999", "nan", "²", "٣", "é", "\\ud800", "null", "true", "..", "Key"),
    *("4x7", "answer", "pupil", "problem", "a", "b", "text", '"documents":', "9" * 5000),
]
RECALL_BY_PARTICIPANT = "story,participant,unit,cycle,text,recall\n" + "".join(
    f"ants,{name},{i},{i // 2},Ants dig {i},{i % 2}\n" for name in "AB" for i in range(5)
)
PROPOSITION_RECALL = "participant,id,cycle,proposition,recall\n" + "".join(
    f"{name},T{i},{i // 2},DIG(ant),{i % 2}\n" for name in "AB" for i in range(5)
)
ERROR_COUNTS = "a,b,errors,trials\n" + "".join(f"7,{b},{b},20\n" for b in range(10))
SURVEY = 'StartDate,ResponseId,Q1_1,Q1_2\nStart Date,Response ID,a,b\n1:00,R_1,dog,"cat, emu"'
NETWORK = kn.SpreadingNetwork(nx.path_graph("abc"))


def check_answers(path):
    answers = kn.classify_answers(path)
    assert answers.tables["pupils"]["trials"].sum() == answers.summary["trials"]


def check_problems(path):
    assert Problems.from_input(path).compute_training_weights(1).mean() == pytest.approx(1)


def check_activations(path):
    assert all(row.value >= 0 for row in read_node_values(path, "activation", NETWORK.find_node)[0])


def check_corpus(path):
    assert kn.Memory(retrieved=0).learn(path).entries


def check_grid(path):
    assert validate_grid(kn.Multiplication, parse_grid(path.read_text("utf-8").split("&")), {}, 1)


def check_studies(path):
    for study in read_studies(path):
        assert len(study.human["recall"]) == len(study.text.units)
        assert len(build_propositions(study).units) == len(study.text.units)


def check_error_rates(path):
    problem = build_multiplication_problem(path, {}, measures=[], seed=0)
    assert all(losses.max() <= 1 for losses in problem.baseline_losses.values())


def check_fluency(path):
    assert all(all(record.responses) for record in read_fluency(path, FluencyFormat())[0])


def check_associations(path):
    assert all(0 < w <= 1 for *_, w in kn.build_association_network(path).edges(data="weight"))


def check_transcripts(path):
    assert all(load_transcripts(path).texts)


def check_beliefs(path):
    assert all(text and 0 <= prior <= 1 for text, prior in read_beliefs(path)[0])


def check_terms(path):
    assert all(forms and all(forms) for forms in read_key_terms(path)[0])


def test_repetitive_input_takes_linear_time(file):
    (belief,), _ = read_beliefs(file("b.txt", "- A whale is\n" + "  very\n" * 50_000 + "  big"))
    assert belief.text.endswith("very very big.")
    assert len(read_key_terms(file("k.txt", "sun," * 100_000))[0]) == 100_000
    with pytest.raises(kn.InputError, match="cells under 2 headings"):
        check_fluency(file("t.csv", "id,item\n" + "1,dog\n" * 150 + "2" + ",cat" * 100_000))


def test_unit_id_beyond_integer_range_stays_text(file):
    units = load_units(file("u.csv", f"unit,text\n{'9' * 5000},Ants dig"), "en", None)
    assert units.table["unit"].tolist() == ["9" * 5000]


def mutate_text(text, rng):
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        fragment = rng.choice(
            [rng.choice(FRAGMENTS), rng.choice(FRAGMENTS), text[other : other + 12], ""]
        )
        text = text[:start] + fragment + text[start + rng.choice([0, 0, 1, 1, 3, 12]) :]
    return text


@pytest.mark.parametrize(
    ("read", "name", "valid"),
    [
        (check_answers, "t.csv", "pupil,a,b,answer\nA,4,7,21\nA,3,3,9\nB,4,7,"),
        (check_answers, "t.csv", "Class;Name;4x7;3x3\n1;A;21;9\n1;B;28;?"),
        (check_answers, "t.csv", "problem,A,B\n4x7,28,21\n3x3,9,9"),
        (check_problems, "t.csv", "a,b,frequency,correct\n2,3,1,6\n7,8,0.5,"),
        (check_problems, "t.csv", "2 x 3\n7 x 8"),
        (check_studies, "t.csv", RECALL_BY_PARTICIPANT),
        (check_studies, "t.csv", PROPOSITION_RECALL),
        (check_fluency, "t.csv", SURVEY),
        (check_fluency, "t.csv", "id,position,item\n1,1,dog\n1,2,cat\n2,1,emu\n2,2,dog"),
        (check_associations, "t.csv", "cue,response,count\ndog,cat,2\ndog,bone,1"),
        (check_transcripts, "t.csv", 'id,recall\n1,"Ants dig, I think."\n2,Bees hum.'),
        (check_beliefs, "t.csv", "belief,prior\nAnts dig.,0.5\nBees hum.,"),
        (check_terms, "t.csv", "term,synonyms\nsun,star\nocean,sea"),
        (check_error_rates, "t.csv", ERROR_COUNTS),
        (check_activations, "t.csv", "node,activation,step\na,1.5,0\nb,2,3"),
        (check_corpus, "t.csv", 'document,text\n1,Ants dig.\n1,"Bees, too."\n2,Cats nap.'),
        (
            check_corpus,
            "t.jsonl",
            '{"id":1,"text":"Ants dig."}\n{"paragraphs":["Bees hum.","Cats."]}',
        ),
        (check_corpus, "t.json", '{"documents":[{"title":"A","text":"Ants dig."},"Bees hum."]}'),
        (
            check_grid,
            "t.txt",
            "iterations=1..3&test_noise=0..0.5:3&code=even,separate&learners=1;2",
        ),
    ],
)
def test_corrupted_input_is_read_or_raises_a_knownet_error(file, read, name, valid):
    read(file(name, valid))  # the control: the undamaged file must be read
    rng = random.Random(valid)
    for _ in range(MUTATION_COUNT):
        with (
            suppress(kn.KnownetError),
            warnings.catch_warnings(action="ignore", category=KnownetWarning),
        ):
            read(file(name, mutate_text(valid, rng)))
