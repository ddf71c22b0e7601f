"""The assembly of the ``knownet`` command from its modules."""

import ntpath
import sys
from unittest.mock import Mock

import pytest
import typer

from knownet.cli import main
from knownet.cli.main import COMMAND_MODULES, build_app
from knownet.report.graph_export import build_file_stems


@pytest.mark.parametrize("name", COMMAND_MODULES)
def test_each_module_defines_only_the_command_of_its_name(name):
    assert list(typer.main.get_command(build_app([name])).commands) == [name]


def test_wildcards_are_expanded_on_windows(cli, file, monkeypatch):
    file("a [1].txt", "x"), file("b.txt", "x")
    calls = []
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "argv", ["knownet", "*.txt", "a [1].*", "why?"])
    for name in ("gc", "signal"):  # the process stays as it is
        monkeypatch.setattr(main, name, Mock())
    monkeypatch.setattr(main, "run", calls.append)
    with pytest.raises(SystemExit):
        main.main()
    assert calls == [["a [1].txt", "b.txt", "a [1].txt", "why?"]]


def test_file_stems_are_no_devices_on_windows():
    stems = build_file_stems(["aux", "aux.1", "COM¹", "nul .x", "a.b"]).values()
    assert not any(ntpath.isreserved(f"{stem}.csv") for stem in stems)
