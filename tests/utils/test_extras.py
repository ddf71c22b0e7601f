import json
from importlib.metadata import PathDistribution

import pytest

from knownet.errors import KnownetError
from knownet.utils import extras

FALLBACK = 'in a clone of knownet, run pip install ".[parser]"'


@pytest.fixture
def set_origin(tmp_path, monkeypatch):
    """Return a function that writes the installation's ``direct_url.json``."""
    monkeypatch.setattr(extras, "distributions", lambda name: [PathDistribution(tmp_path)])
    return lambda **origin: (tmp_path / "direct_url.json").write_text(json.dumps(origin))


@pytest.mark.parametrize(("dir_info", "flag"), [({}, ""), ({"editable": True}, "-e ")])
def test_command_names_the_source_directory(set_origin, tmp_path, dir_info, flag):
    directory = tmp_path / "my clone"
    directory.mkdir()
    set_origin(url=directory.as_uri(), dir_info=dir_info)
    assert extras.format_install_command("parser") == f'pip install {flag}"{directory}[parser]"'


def test_command_names_the_repository(set_origin):
    set_origin(url="https://example.org/knownet", vcs_info={"vcs": "git"})
    expected = 'pip install "knownet[parser] @ git+https://example.org/knownet"'
    assert extras.format_install_command("parser") == expected


def test_unknown_or_deleted_origin_gives_the_generic_command(set_origin, tmp_path):
    assert extras.format_install_command("parser") == FALLBACK
    set_origin(url=(tmp_path / "deleted").as_uri(), dir_info={})
    assert extras.format_install_command("parser") == FALLBACK


def test_error_names_the_feature_and_the_extra(set_origin):
    error = extras.build_missing_extra_error("--parser", "parser")
    assert isinstance(error, KnownetError)
    assert str(error) == f"--parser requires the extra 'parser': {FALLBACK}"
