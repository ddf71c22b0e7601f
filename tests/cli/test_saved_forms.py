"""Every command gives the clean file's result for each input as people and programs save it."""

import contextlib
import csv
import io
import json
import re
import tempfile
import unicodedata
from pathlib import Path

import openpyxl
import pytest

from knownet.classroom.lessons.generation import make_lesson
from knownet.classroom.lessons.keys import find_key

PROSE = "The Keeper\n\nZoë lit the café stove. The stove went out.\n\nSmoke filled the café.\n"
LINKS = "source,target,weight\ncafé,cup,0.5\ncup,milk,2\nmilk,café,1.25\nmilk,cow,3\n"
MAP = "café\tserves\tmilk\ncow\tgives\tmilk\ncow\teats\tgrass\ngrass\tneeds\train\n"
SQUARE = ",café,cup,milk,cow\ncafé,1,0.5,0.25,0\ncup,0.5,1,0.75,0\nmilk,0.25,0.75,1,0.5\n"
SQUARE += "cow,0,0,0.5,1\n"
CORPUS = "document,text\na,The café sells milk.\na,Cows give milk.\nb,Cows eat grass.\n"
CORPUS += "c,The café sells cups.\nd,Rain feeds grass.\n"
FILES = {
    "prose.txt": PROSE,
    "words.txt": "café stove\ngo out\nmilk\n",
    "words.csv": "word,count\ncafé stove,12\ngo out,7\nmilk,3\n",
    "units.csv": "cycle,text\n1,café\n1,cup\n2,milk\n3,cow\n",
    "levels.csv": "concept,1,2,3\ncafé,5,2.5,0\ncup,2,0,1\nmilk,0,5,3\ncow,0,0,5\n",
    "typed.csv": "source,target,type\ncafé,cup,referential\ncow,milk,causal\n",
    "ideas.csv": 'id,cycle,proposition,prior\nT1,1,"SELL(café, milk)",\nT2,1,"GOOD(T1)",\n'
    'K1,2,"GIVE(cow, milk)",0.5\n',
    "weights.csv": "source,target,weight\nT1,T2,0.5\nK1,T1,2\n",
    "recalled.csv": "id,Zoë,Ben\nT1,1,0\nT2,0,1\nK1,1,1\n",
    "probes.csv": "item,condition,text,probe\n1,hot,The café burned.,fire\n"
    "1,control,The café opened.,fire\n2,hot,Ice lay in the sun.,melt\n"
    "2,control,Ice lay in the box.,melt\n",
    "recall.csv": "text,recall\nThe café shut,0.9\nRain fell,0.4\nBoats sank in rain,0.6\n"
    "The sky cleared,0.1\n",
    "corpus.csv": CORPUS,
    "problems.csv": "a,b,frequency\n2,3,1\n4,7,0.5\n6,8,2\n",
    "answers.csv": "pupil,a,b,answer\nZoë,4,7,21\nZoë,3,3,9\nBen,4,7,28\nBen,3,3,6\n",
    "sheet.csv": "pupil,4 x 7,3 x 3\nZoë,21,9\nBen,28,6\n",
    "map.txt": MAP,
    "map.csv": "concept 1,link,concept 2\n" + MAP.replace("\t", ","),
    "teacher.txt": MAP.replace("café", "shop"),
    "synonyms.csv": "term,same_as,accept\ncafé,shop,yes\nrain,grass,no\n",
    "links.csv": LINKS,
    "square.csv": SQUARE,
    "pairs.csv": LINKS.replace("source,target,weight", "term1,term2,rating"),
    "start.csv": "node,activation\ncafé,1.5\ncow,2\n",
    "kept.csv": "node,retention\ncafé,0.25\ncow,1\n",
}
# The input after @ is the one that varies.
COMMANDS = [
    "read @prose.txt",
    "read prose.txt --phrases @words.txt",
    "read prose.txt --phrases @words.csv",
    "read @units.csv",
    "read units.csv --similarity @square.csv",
    "read @levels.csv --space none",
    "read levels.csv --space none --connections @typed.csv",
    "read @ideas.csv --model ceci --seed 1",
    "read ideas.csv --model ci --overrides @weights.csv",
    "read ideas.csv --model ci --protocol @recalled.csv",
    "probe @probes.csv",
    "evaluate @recall.csv --seed 1",
    "space train @corpus.csv",
    "memory learn @corpus.csv --out out --seed 1",
    "memory learn @prose.txt --out out --seed 1",
    "memory learn corpus.csv --stop-words @words.csv --out out --seed 1",
    "memory learn corpus.csv --phrases @words.txt --out out --seed 1",
    "memory learn corpus.csv --seed 1; memory feedback --accept @prose.txt",
    "memory learn prose.txt --seed 1; memory search café --among @corpus.csv",
    "multiply --iterations 1 --seed 1 --problems @problems.csv",
    "multiply classify @answers.csv",
    "multiply classify @sheet.csv",
    "maps fit @map.txt --seed 1",
    "maps compare @map.csv --reference teacher.txt",
    "maps compare teacher.txt --reference @map.txt",
    "maps compare map.txt --reference teacher.txt --synonyms @synonyms.csv",
    "convert @links.csv --to csv",
    "metrics @square.csv --seed 1 --out out",
    "pathfinder @square.csv --similarities",
    "pathfinder @pairs.csv --distances",
    "spread @links.csv --start café",
    "spread links.csv --start-table @start.csv",
    "spread links.csv --start café --retention-table @kept.csv",
]


def format_csv(rows, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def encode_table_variants(text):
    """Yield the suffix and content of the table as spreadsheet programs save it."""
    header, *body = csv.reader(io.StringIO(text))
    commas = [[re.sub(r"^(\d)\.(?=\d+$)", r"\1,", cell) for cell in row] for row in body]
    blank = [""] * len(header)
    titled = [["Spring term", *blank[1:]], blank, header, commas[0], blank, *commas[1:], blank]
    yield ".csv", format_csv(titled, ";").encode("cp1252")  # Excel in German or French
    yield ".txt", format_csv([header, *body], "\t").encode("utf-16")  # Excel's "Unicode text"
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["Spring term"], [], header, *body]:
        workbook.active.append(
            [None, *(float(c) if re.fullmatch(r"[\d.]+", c) else c for c in row)]
        )
    workbook.save(buffer)
    yield ".XLSX", buffer.getvalue()


def encode_text_variants(text):
    yield ".txt", text.replace("\n", "\r\n").encode("cp1252")
    yield ".TXT", unicodedata.normalize("NFD", f"\n{text}\n\n").encode("utf-16")


def run_with_input(cli, command, suffix, content):
    """Return the command's JSON and tables, without file suffixes and encoding notes."""
    name = re.search(r"@(\w+)", command)[1] + suffix
    with contextlib.chdir(tempfile.mkdtemp(dir=".")):
        for other, text in FILES.items():
            Path(other).write_text(text, "utf-8")
        Path(name).write_bytes(content)
        for step in re.sub(r"@\S+", name, command).split(";"):
            status, out, error = cli(*step.split(), "--json")
            assert status == 0, (name, error)
        tables = [path.read_text("utf-8") for path in sorted(Path().glob("*/*.csv"))]
    printed = json.loads(out) | dict.fromkeys(["seed", "notes", "answers"])  # answers are as typed
    file_details_pattern = r"(?i)\.(?:csv|txt|xlsx)|\w+\.\w+ is not Unicode.*"
    return [re.sub(file_details_pattern, "", text) for text in (str(printed), *tables)]


def assert_variants_match_clean_file(cli, command, suffix, text):
    expected = run_with_input(cli, command, suffix, text.encode())
    for variant in encode_table_variants(text) if suffix == ".csv" else encode_text_variants(text):
        assert run_with_input(cli, command, *variant) == expected, variant[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_input_of_each_command(cli, command):
    name = re.search(r"@(\S+)", command)[1]
    assert_variants_match_clean_file(cli, command, Path(name).suffix, FILES[name])


def test_an_answer_sheet(cli, tmp_path):
    key = make_lesson("concept-maps", tmp_path / "lesson", rng=2)["out"]
    ((code, questions),) = find_key(key, key).questions.items()
    rows = [("question", "answer"), ("name", "Zoë"), ("sheet", code)]
    text = format_csv(rows + [(question.id, question.answer) for question in questions], ",")
    assert_variants_match_clean_file(cli, "lesson check @filled.csv --key ../lesson", ".csv", text)
