"""Directories and zip archives of maps."""

import json
import zipfile

import pytest

import knownet as kn
from knownet.io.graphs import map_sets
from knownet.io.graphs.map_sets import read_maps

MAP = "sun\theats\tsea\n"
MANIFEST = {"format_version": 1, "versions": {"knownet": "1"}, "files": []}
CLASS_FILES = {
    "7b/s10.txt": MAP,
    "7b/s2.txt": MAP,
    "7b/s2.csv": "from,to\nSun,sea\nsun,air\n",
    "7b/Zoë/map.txt": MAP,
    "7b/native.cmap": "PK",
    "7b/blank.cxl": "",
    "7b/cut.cxl": "<?xml version='1.0'?><cmap><map>",
    "7b/inner.zip": "PK",
    "7b/.DS_Store": "x",
    "7b/earlier/run.json": json.dumps(MANIFEST),
    "7b/earlier/gradebook.csv": "a,b",
    "__MACOSX/7b/._s2.txt": "x",
}


def create_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def summarize_maps(path):
    return {
        map_file.name: map_file.problem or map_file.graph.number_of_nodes()
        for map_file in read_maps(path)
    }


def test_zip_and_directory_give_same_maps_and_errors(tmp_path):
    for name, text in CLASS_FILES.items():
        (path := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    summary = summarize_maps(tmp_path / "class")
    assert summary == summarize_maps(create_zip(tmp_path / "class.zip", CLASS_FILES))
    assert list(summary) == [
        "blank",
        "cut",
        "inner",
        "native",
        "s2.csv",
        "s2.txt",
        "s10",
        "Zoë/map",
    ]
    assert list(summary.values())[4:] == [3, 2, 2, 2]
    assert "empty" in summary["blank"]
    assert "cut.cxl" in summary["cut"]
    assert "unpack" in summary["inner"]
    assert "CXL" in summary["native"]


@pytest.mark.parametrize(
    ("manifest", "expected"), [(MANIFEST | {"command": "convert"}, ["a"]), ({}, ["a", "run"])]
)
def test_maps_beside_convert_manifest_or_foreign_json_are_read(tmp_path, manifest, expected):
    path = create_zip(tmp_path / "class.zip", {"a.txt": MAP, "run.json": json.dumps(manifest)})
    maps = read_maps(path)
    assert [map_file.name for map_file in maps] == expected
    assert maps[0].source.path == path.resolve()


def test_zip_members_are_not_written_to_disk(tmp_path):
    (tmp_path / "in").mkdir()
    path = create_zip(tmp_path / "in/class.zip", {"../up.txt": MAP, "sub\\b.txt": MAP})
    assert summarize_maps(path) == {"sub/b": 2, "up": 2}
    assert [file.name for file in tmp_path.rglob("*.*")] == ["class.zip"]


def test_oversized_or_corrupt_member_gets_an_error_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(map_sets, "MAX_FILE_BYTES", 1000)
    members = {"a.txt": MAP, "big.txt": MAP * 100, "hurt.txt": "x\tbroken\ty\n"}
    path = create_zip(tmp_path / "class.zip", members, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"broken", b"BROKEN"))
    summary = summarize_maps(path)
    assert summary["a"] == 2
    assert "limit" in summary["big"]
    assert "damaged" in summary["hurt"]
    assert "unpack" in summarize_maps(create_zip(path, {"a.txt": MAP}, zipfile.ZIP_BZIP2))["a"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 2), ("MAX_UNPACKED_BYTES", 30)])
def test_zip_over_limit_is_rejected(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(map_sets, limit, value)
    with pytest.raises(kn.LimitError, match=r"class\.zip holds more"):
        read_maps(create_zip(tmp_path / "class.zip", {f"{n}.txt": MAP for n in "abc"}))


def test_path_without_maps_raises(tmp_path, file):
    for path, message in [
        (tmp_path, "no maps"),
        (tmp_path / "nowhere", "does not exist"),
    ]:
        with pytest.raises(kn.InputError, match=message):
            read_maps(path)
    with pytest.raises(kn.InputError, match="not a whole zip"):
        read_maps(file("class.zip", "PK half"))


def test_glob_pattern_with_fallback_encoding(tmp_path, file):
    for name, encoding in (("a1.txt", "cp1250"), ("a2.txt", "utf-8"), ("b.txt", "utf-8")):
        file(name, "řeka\tteče do\tmoře\n", encoding)
    maps = read_maps(tmp_path / "a*.txt", "cp1250")
    assert [list(map_file.graph) for map_file in maps] == [["řeka", "moře"]] * 2


def test_workbook_gives_one_map_per_sheet(data):
    path = data / "graphs/fcm_13_participants.xlsx"
    maps = read_maps(path)
    [selected] = read_maps(f"{path}#{maps[3].name}")
    assert [selected.is_file_of(other) for other in maps] == [i == 3 for i in range(13)]
