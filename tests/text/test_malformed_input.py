"""Tests of the reading commands on irregular, corrupted and oversized input."""

import contextlib
import io
import random
import resource
import subprocess
import sys
import zipfile

import docx
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import knownet as kn
from knownet.models.propositional.protocols import load_protocols
from knownet.studies.human_data import read_studies

STORY = 'The Keeper\n\nZoë lit the stove. "It\'s cold," she said, and <b>shut</b> the door.\n'
PROPOSITIONS = """id,cycle,proposition,kind,premises,contradicts,prior
T1,1,"ORBIT(earth, sun)",T,,,
T2,1,"CAUSE(T1, year)",T,,,
K1,2,"ORBIT(sun, earth)",K,,T1,0.35
INF1,2,"STILL(sun)",INF,T1 K1,,
"""
ACTIVATIONS = "concept,1,2\nknight,5,2.5\nhorse,2,0\n"
RECALL = "text,recall\nIt rained,0.9\nThe river rose,0.4\nBoats sank,0.6\nIt cleared,0.1\n"


def test_missing_proposition_column_is_named_in_error(file):
    with pytest.raises(kn.InputError, match="no column 'proposition'"):
        kn.read_text(file("p.csv", "id,cycle,kind\nT1,1,T\n"))


@pytest.mark.parametrize("model", [kn.Landscape, kn.ConstructionIntegration, kn.CECI])
def test_a_path_may_be_a_string_but_prose_may_not(file, model):
    assert model(str(file("my é.txt", STORY))).text.title == "The Keeper"
    with pytest.raises(kn.InputError, match="check the path"):
        model("missing.txt")
    with pytest.raises(kn.InputError, match="from_prose"):
        model(STORY)


def test_word_forms_make_a_proposition_of_each_clause():
    text = kn.Text.from_prose("Wolves howled at dogs.", units="forms")
    assert [u.concepts for u in kn.Propositions.from_text(text).units] == [
        ("wolves", "howled", "dogs")
    ]


def test_missing_values_totals_and_case_do_not_change_results(file):
    levels = kn.read_text(file("a.csv", ACTIVATIONS)).levels
    for variant in (
        ACTIVATIONS + "Total,7.1,2.5\n",
        ACTIVATIONS.replace("1,2\n", "1.0,2.0\n").replace(",0\n", ",NA\n"),
        ACTIVATIONS.replace("1,2\n", "X1,X2\n"),
    ):
        assert kn.read_text(file("b.csv", variant)).levels == levels
    assert kn.read_text(file("b.txt", ACTIVATIONS)).levels == levels
    with pytest.raises(kn.InputError, match="not '2b'"):
        kn.read_text(file("b.csv", ACTIVATIONS.replace("1,2\n", "1,2b\n")))
    (study,) = read_studies(file("r.csv", RECALL + "Birds sang,n/a\nMean,0.5\n"))
    np.testing.assert_array_equal(study.human["recall"], [0.9, 0.4, 0.6, 0.1, np.nan])
    assert load_protocols(file("p.csv", "reader,id\nAna,T1\nANA,K1\n"))[0] == {"Ana": ["T1", "K1"]}
    assert kn.read_text(file("p.csv", PROPOSITIONS.replace("T,,,", "T,,,NaN"))).units[0].prior == 0


def test_study_directory_skips_prose_text_files(file, tmp_path):
    file("tabbed.txt", RECALL.replace(",", "\t"), "utf-16")
    file("story.txt", STORY)
    assert [study.name for study in read_studies(tmp_path)] == ["tabbed"]


def test_cycle_component_counts_match_scipy():
    draw_integer = np.random.default_rng(0).integers
    rows = [
        (f"T{i}", i // 12, f"P(w{draw_integer(25)}x, w{draw_integer(25)}x)") for i in range(240)
    ]
    result = kn.ConstructionIntegration(kn.Propositions.from_rows(rows)).run()
    matrices = (result.learner.connectivity(step).to_numpy() for step in range(1, 21))
    expected = [connected_components(w != 0)[0] for w in matrices]
    assert result.steps["cycle_components"].dropna().tolist() == expected and max(expected) > 2


def mutate_bytes(data, rng):
    fragments = [*",;\"'()[]\n\t-.0<>#", "T1", "nan", "1e999", "²", "İ", "😀", "and", "9" * 5000]
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        offset = rng.randrange(len(data) + 1)
        data[offset : offset + rng.choice([0, 0, 1, 9])] = rng.choice(["", *fragments]).encode()
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "content", "read"),
    [
        ("a.md", STORY, kn.predict_recall),
        ("a.txt", STORY, kn.ConstructionIntegration),
        ("a.csv", PROPOSITIONS, lambda path: kn.CECI(path, iterations=3).run()),
        ("a.csv", ACTIVATIONS, lambda path: kn.Landscape(path, space="none").run()),
        ("a.csv", RECALL, read_studies),
        ("a.csv", "id,Ana,Ben\nT1,1,0\nK1,0,1\n", load_protocols),
        ("a.txt", "sun 1 2\nsea 0.5 -1\n", lambda path: kn.read_space(path).embed(["sea"])),
    ],
    ids=["markdown", "prose", "propositions", "activations", "recall", "protocol", "vectors"],
)
def test_mutated_file_is_read_or_raises_knownet_error(file, name, content, read):
    read(file(name, content))  # control: the undamaged file must be read
    rng, accepted_count = random.Random(1), 0
    for _ in range(40):
        with contextlib.suppress(kn.KnownetError):
            read(file(name, mutate_bytes(content.encode(), rng)))
            accepted_count += 1
    assert accepted_count


def test_mutated_docx_part_is_read_or_raises_input_error(file):
    document, stream, rng, rejected_count = docx.Document(), io.BytesIO(), random.Random(1), 0
    document.add_paragraph("The tide turned.")
    document.save(stream)
    with zipfile.ZipFile(stream) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def write_docx(replacements):
        with zipfile.ZipFile(path := file("a.docx", b""), "w") as archive:
            for name, content in (parts | replacements).items():
                archive.writestr(name, content)
        return path

    assert kn.read_text(write_docx({})).units == ("tide", "turn")  # control
    for part_name in ["[Content_Types].xml", "word/document.xml", "_rels/.rels"] * 8:
        path = write_docx({part_name: mutate_bytes(parts[part_name], rng)})
        try:
            kn.read_text(path)
        except kn.InputError:
            rejected_count += 1
    assert 0 < rejected_count < 24


LIMITS_SCRIPT = """
import pathlib, zipfile
import pypdfium2
import knownet as kn

def write_file(name, content):
    pathlib.Path(name).write_text(content)
    return name

def print_error(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except kn.LimitError as error:
        print(error)

with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    archive.writestr("word/document.xml", "<p/>" * 16_000_000)
pdf = pypdfium2.PdfDocument.new()
for _ in range(3001):
    pdf.new_page(9, 9)
pdf.save("a.pdf")
print_error(kn.read_text, "a.docx")
print_error(kn.read_text, "a.pdf")
print_error(kn.read_text, write_file("a.txt", "A wolf ran. " * 500_000))
print_error(kn.read_text, write_file("b.txt", "A wolf ran."), phrases="a.txt")
print_error(kn.Landscape, write_file("a.csv", "cycle,text\\n" + "1,a wolf\\n" * 15_001))
print_error(kn.CECI, write_file("a.csv", "id,cycle,proposition\\n" + "T1,1,A(b)\\n" * 100_001))
print_error(kn.probe, write_file("a.csv", "item,condition,text,probe\\n" + "1,a,b,c\\n" * 50_001))

# These are within the limits, and must not take quadratic time.
kn.read_text(write_file("a.md", "<div>\\nwolf " + "<!-- " * 100_000))
kn.Text.from_prose("wolf" + "'s" * 100_000 + "x")
"""


def test_oversized_input_raises_within_cpu_and_memory_limits(tmp_path):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))

    command = [sys.executable, "-c", LIMITS_SCRIPT]
    process = subprocess.run(
        command, cwd=tmp_path, preexec_fn=set_resource_limits, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    limits = ["60 MB", "3,000 pages", "5,000,000", "5 MB", "--window", "100,000", "50,000"]
    for limit, line in zip(limits, process.stdout.splitlines(), strict=True):
        assert limit in line
