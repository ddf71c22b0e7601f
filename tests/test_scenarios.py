import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import knownet as kn

SCENARIOS = sorted((Path(__file__).parents[1] / "scenarios").glob("*.py"))


@pytest.mark.parametrize("script", SCENARIOS, ids=lambda path: path.stem)
def test_scenario_runs_with_public_names_only(script, tmp_path, monkeypatch, capsys, request):
    if "en_core_web_sm" in script.read_text(encoding="utf-8"):
        request.getfixturevalue("english_parser")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    plt.close("all")
    assert capsys.readouterr().out
    assert "from knownet" not in script.read_text(encoding="utf-8")


def test_every_public_name_can_be_imported():
    assert all(getattr(kn, name) is not None for name in dir(kn))
    with pytest.raises(AttributeError):
        kn.nothing  # noqa: B018
