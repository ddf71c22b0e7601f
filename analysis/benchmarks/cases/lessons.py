"""Lessons, the live explorer, and sweeps from Python."""

from functools import partial
from pathlib import Path

import knownet as kn
from analysis.benchmarks.cases import SIZES, Case, build_script, build_sized_cases
from knownet.classroom.explorer.controls import build_controls
from knownet.models.registry import MODELS

# `visit` replaces webbrowser.open: it requests runs as the page would, then stops the server.
_EXPLORE = """
import json, os, signal, traceback, urllib.request, webbrowser
from knownet.cli.main import run

def fetch_run(url, run_request):
    request = urllib.request.Request(
        url + "run", json.dumps(run_request).encode(), {{"Content-Type": "application/json"}}
    )
    assert json.load(fetch(request))["page"]

def visit(url):
    try:
        fetch(url).read()
        fetch_run(url, {{"model": {model!r}}})
        if parameters := {parameters!r}:
            start_timing()
            fetch_run(url, {{"model": {model!r}, "parameters": parameters}})
    except Exception:
        traceback.print_exc()
        os._exit(1)
    signal.raise_signal(signal.SIGINT)

fetch = urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open
webbrowser.open = visit
signal.signal(signal.SIGINT, signal.default_int_handler)
assert run(["explore"]) in (0, 130)
"""


def _build_explorer_script(model: str, move_slider: bool, _: Path) -> str:
    sliders = [control for control in build_controls(model) if "step" in control]
    first = next(
        control for control in sliders if control["default"] + control["step"] <= control["max"]
    )
    parameters = {first["name"]: f"{first['default'] + first['step']:g}"} if move_slider else {}
    return _EXPLORE.format(model=model, parameters=parameters)


def _build_make_arguments(name: str, students: int, _: Path) -> list[str]:
    return ["lesson", "make", name, "--students", str(students), "--out", "out"]


def _write_answer_sheets(sheets: int, directory: Path) -> list[str]:
    with kn.quiet():
        result = kn.make_lesson("hubs", directory / "lesson", rng=1)
    lines = (result["handout"] / "answers.csv").read_text(encoding="utf-8-sig").splitlines()
    (directory / "back").mkdir()
    for i in range(sheets):
        filled = [f"{line}{i % 40}" if line.endswith(",") else line for line in lines]
        (directory / "back" / f"{i}.csv").write_text("\n".join(filled), encoding="utf-8")
    return ["lesson", "check", "back", "--key", "lesson", "--out", "out"]


def build_cases() -> list[Case]:
    small, sheets = SIZES[0], (30, 300, 3000)
    make = build_script('kn.make_lesson("priming", "out", students=n)')
    check = build_script('kn.check_lesson("back", "lesson")', write_files=_write_answer_sheets)
    sweep = build_script('kn.sweep("landscape", {"capacity": [3, 4, 5, 6, 7]}, replicates=n // 5)')
    return [
        Case("lesson list", small, "", lambda _: ["lesson", "list"]),
        Case("kn.list_lessons", small, "", lambda _: "kn.list_lessons()"),
        *(
            Case(
                f"lesson make {name}",
                small,
                "30 students",
                partial(_build_make_arguments, name, 30),
            )
            for name in ("hubs", "landscape")
        ),
        *build_sized_cases("kn.make_lesson", make, (1, 30, 300), "students"),
        *build_sized_cases("lesson check", _write_answer_sheets, sheets, "sheets"),
        *build_sized_cases("kn.check_lesson", check, sheets, "sheets"),
        *build_sized_cases("kn.sweep", sweep, (20, 100, 1000), "runs"),
        Case(
            "explore",
            small,
            "the first run on screen",
            partial(_build_explorer_script, "landscape", False),
        ),
        *(
            Case(
                f"explore, slider of {name}",
                small,
                "one move",
                partial(_build_explorer_script, name, True),
            )
            for name in MODELS
        ),
    ]
