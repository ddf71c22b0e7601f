"""A label that resembles a formula, markup or TeX stays text in every file of a study command."""

import csv
import re
from pathlib import Path

import pytest
from lxml import etree

LABEL = r"=x<q>&$\z{$</script>"
WORDS = ["wolf", "lamb", "rain", "boat"]
LISTS = [f"{LABEL},cat,dog,emu", f"cat,{LABEL},emu,dog", f"dog,emu,cat,{LABEL}"]
FILES = {
    "story.txt": f"A wolf saw {LABEL} there. The wolf chased a lamb. The lamb ran home.",
    "other.txt": f"A dog saw {LABEL} there. Rain fell.",
    "beliefs.txt": f"{LABEL} is a wolf.",
    "terms.csv": f"wolf\nlamb\n{LABEL}",
    "units.csv": f"unit,text\n{LABEL},{LABEL} wolf\n2,a lamb ran\n",
    "recalls.csv": f"participant,transcript\n{LABEL},{LABEL} wolf\nB,a lamb ran",
    "recall.csv": f"story,text,recall\n{LABEL},{LABEL} shut,0.9\n{LABEL},Rain fell,0.4\n"
    f"{LABEL},Boats sank in rain,0.6\n{LABEL},It cleared,0.1",
    "people.csv": "participant,text,recall\n"
    + "".join(f"{p},{text},{i % 2}\n" for p in (LABEL, "B") for i, text in enumerate(WORDS)),
    "probes.csv": "item,condition,text,probe\n"
    f"{LABEL},{LABEL},{LABEL} burned.,fire\n{LABEL},control,A shop opened.,fire\n"
    f"2,{LABEL},Ice lay in the sun.,melt\n2,control,Ice lay in the box.,melt",
    "lists.csv": "id,group,w1,w2,w3,w4\n"
    + "".join(f"{g}{i},{g},{row}\n" for g in (LABEL, "b") for i, row in enumerate(LISTS * 2)),
    "trials.csv": f"cue,R1,R2\n{LABEL},cat,dog\ncat,{LABEL},dog",
    "map.txt": f"{LABEL}\t{LABEL}\tsea\nsea\tfeeds\tcloud\ncloud\tgives\train\n",
}
COMMANDS = [
    "compare story.txt other.txt",
    "parse story.txt --knowledge beliefs.txt",
    "probe probes.csv",
    "score units.csv recalls.csv",
    "evaluate recall.csv",
    "fit landscape people.csv --free decay --evaluations 16 --by-participant",
    "network fluency lists.csv --method first_edge",
    "network associations trials.csv",
    "network text story.txt --terms terms.csv",
    "network compare lists.csv --method pathfinder --permutations 20",
    "maps order map.txt",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_label_stays_text_in_every_output_file(cli, file, request, command):
    if command.startswith("parse"):
        request.getfixturevalue("english_parser")
    for name, text in FILES.items():
        file(name, text)
    status, _, error = cli(*command.split(), "--out", "out")
    assert status == 0, error
    cells = []
    for path in Path("out").rglob("*.*"):
        if path.suffix == ".csv":
            with path.open(encoding="utf-8", newline="") as stream:
                cells += [cell for row in csv.reader(stream) for cell in row]
        elif path.suffix == ".gexf":
            assert not etree.parse(path).findall(".//{*}q"), path
        elif path.suffix == ".html":
            assert not re.search(r"<q>|\$</script>", path.read_text("utf-8")), path
    assert any(b"z{$" in path.read_bytes() for path in Path("out").glob("*.*"))  # the control
    assert not [cell for cell in cells if cell.startswith("=")]
