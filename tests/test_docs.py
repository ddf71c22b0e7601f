"""The manual's examples run, and its link targets exist."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer

from knownet.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [*filter(read_examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    if any("en_core_web_sm" in example for example in read_examples(page)):
        request.getfixturevalue("english_parser")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in read_examples(page):
        exec(compile(example, page.name, "exec"), names)
    plt.close("all")
    assert "kn" in names


def test_documented_commands_have_the_documented_options():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", "")
    blocks = "".join(re.findall(r"```sh.*?```", text, re.S))
    lines = re.findall(r"^knownet ([^#\n]*)", blocks, re.M)
    assert len(lines) > 30
    for line in lines:
        command, words = typer.main.get_command(build_app()), line.split()
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert words != line.split(), line
        assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
