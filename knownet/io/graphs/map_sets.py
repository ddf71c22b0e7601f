"""Batch reading of concept maps from files, directories and zip archives."""

import glob
import io
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import networkx as nx

from knownet.errors import InputError, LimitError
from knownet.io.directories import SYSTEM_FILE_PATTERN, clean_text, get_natural_sort_key, list_files
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.graphs.files import collect_notes, get_node_file_name, read_graphs, split_sheet_name
from knownet.io.graphs.prose import is_prose
from knownet.io.manifest import MANIFEST_NAME, parse_manifest

MAX_FILES = 5_000
MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_CONCEPTS = 2_000
MAX_LINKS = 20_000

type Maps = PathLike | nx.Graph | Iterable[PathLike | nx.Graph] | Mapping[str, nx.Graph]
type ProseReader = Callable[[str, bytes], nx.Graph]


@dataclass(frozen=True)
class MapFile:
    """A named map, or the reason why it could not be read.

    Attributes
    ----------
    name : str
        A name that is unique within the batch.
    graph : networkx.Graph or None
        The map; None if reading failed.
    problem : str
        The error message if reading failed.
    file : str
        The path relative to the common parent directory of the batch.
    sha256 : str
        The hash of the file's content.
    path : pathlib.Path or None
        The path on disk; None for zip members and in-memory graphs.
    archive_path : pathlib.Path or None
        The zip archive that contains the file, if any.
    """

    name: str
    graph: nx.Graph | None = None
    problem: str = ""
    file: str = ""
    sha256: str = ""
    path: Path | None = None
    archive_path: Path | None = None

    @property
    def source(self) -> Source:
        """The provenance for a manifest, whose path protects the file from being overwritten."""
        return Source(self.name, self.sha256, path=self.path or self.archive_path)

    @property
    def notes(self) -> list[str]:
        """The reader's notes on this map."""
        return [] if self.graph is None else collect_notes([self.graph])

    @property
    def sheet(self) -> str:
        """The sheet name, if the map is from a workbook or a file of several graphs."""
        return "" if self.graph is None else str(self.graph.graph.get("sheet", ""))

    def is_file_of(self, other: MapFile) -> bool:
        """Return whether both maps have the same sheet and path, or name and hash in a zip."""
        if self.path and other.path:
            same = self.path == other.path
        else:
            same = bool(self.sha256) and self.sha256 == other.sha256
            same = same and Path(self.file).name == Path(other.file).name
        return same and self.sheet == other.sheet


class _Entry(NamedTuple):
    file: PurePosixPath
    path: Path | None
    load: Callable[[], bytes]
    sheet: str | None = None
    archive_path: Path | None = None


def read_maps(
    maps: Maps,
    encoding: str | None = None,
    *,
    ignore: Iterable[PathLike] = (),
    read_prose: ProseReader | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
) -> list[MapFile]:
    """Read maps in any format of `read_graph`, one map per file or sheet.

    Parameters
    ----------
    maps : path-like, networkx.Graph, iterable of these, or mapping of str to networkx.Graph
        Files, directories, zip archives, glob patterns such as ``"maps/*.cxl"``, or graphs.
        Archives are read in memory. In a result directory, only ``graph.gexf`` is read.
    encoding : str, optional
        The encoding of text files that are not Unicode.
    ignore : iterable of path-like, optional
        Files to skip.
    read_prose : callable, optional
        Returns the graph for the name and content of a file that is prose.
    source_column, target_column, weight_column : str, optional
        The columns of every edge list; see `read_graph`.

    Returns
    -------
    list of MapFile
        One entry per map. An unreadable file gives an entry with a ``problem``.

    Raises
    ------
    InputError
        If a path does not exist, or no file is found.
    """
    if isinstance(maps, Mapping):
        return [_enforce_size_limit(MapFile(str(name), graph)) for name, graph in maps.items()]
    is_single = isinstance(maps, str | os.PathLike | nx.Graph)
    items: list[Any] = [maps] if is_single else list(maps)  # type: ignore[arg-type]
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    graphs = [item for item in items if not isinstance(item, str | os.PathLike)]
    ignored_paths = {Path(path).resolve() for path in ignore}
    candidates = [
        entry for path in paths for entry in _list_entries(path) if entry.path not in ignored_paths
    ]
    entries = list({(entry.file, entry.sheet): entry for entry in candidates}.values())
    if len(entries) > MAX_FILES:
        raise LimitError(f"{len(entries):,} files are more than the limit of {MAX_FILES:,}")
    columns = {
        "source_column": source_column,
        "target_column": target_column,
        "weight_column": weight_column,
    }
    results = []
    for entry, file, name in zip(entries, *_build_map_names(entries), strict=True):
        results += _read_entry(
            entry,
            MapFile(name, file=file, path=entry.path, archive_path=entry.archive_path),
            encoding,
            len(entries) == 1,
            columns,
            read_prose,
        )
    results += [
        _enforce_size_limit(MapFile(f"map {n}", graph)) for n, graph in enumerate(graphs, 1)
    ]
    if not results:
        raise InputError(f"there are no maps in {', '.join(map(str, paths)) or 'the argument'}")
    name_counts = Counter[str]()
    for i, map_file in enumerate(results):
        name_counts[map_file.name] += 1
        if name_counts[map_file.name] > 1:
            results[i] = replace(map_file, name=f"{map_file.name} ({name_counts[map_file.name]})")
    return results


def _list_entries(path: Path) -> list[_Entry]:
    absolute_path = PurePosixPath(clean_text(path.resolve().as_posix()))
    if not path.exists():
        file, sheet = split_sheet_name(path)
        if file.is_file():
            return [entry._replace(sheet=sheet) for entry in _list_entries(file)]
        # Windows shells do not expand glob patterns.
        matches = sorted(map(Path, glob.glob(str(path))), key=get_natural_sort_key)  # noqa: PTH207
        if not (matches := [match for match in matches if match.exists()]):
            raise InputError(f"{path} does not exist; check the path")
        return [entry for match in matches for entry in _list_entries(match)]
    if path.is_dir():
        errors: list[str] = []
        entries = [
            _build_disk_entry(absolute_path / name, file)
            for file, name in list_files(path, set(), errors)
        ]
        for message in errors if entries else ():
            entries.append(
                _Entry(
                    absolute_path / message.split()[0].rstrip(":"),
                    None,
                    partial(_raise_input_error, message),
                )
            )
        nodes = {
            e.file.with_name(n)
            for e in entries
            if (n := get_node_file_name(e.file.name)) != e.file.name
        }
        return _drop_result_files([entry for entry in entries if entry.file not in nodes])
    if path.suffix.lower() == ".zip":
        return _drop_result_files(list(_iter_zip_entries(path, absolute_path)))
    return [_build_disk_entry(absolute_path, path)]


def _build_disk_entry(name: PurePosixPath, path: Path) -> _Entry:
    return _Entry(name, path.resolve(), lambda: read_bytes(path, MAX_FILE_BYTES)[0])


def _raise_input_error(problem: str) -> bytes:
    raise InputError(problem)


def _drop_result_files(entries: list[_Entry]) -> list[_Entry]:
    """Remove manifests, and all files of result directories except ``graph.gexf``.

    The output of ``knownet convert`` consists of maps, so only its manifest is removed.
    """
    manifest_files, result_directories = set(), set()
    for entry in entries:
        with suppress(InputError):  # reported when the entry is read as a map
            if entry.file.name == MANIFEST_NAME and (manifest := parse_manifest(entry.load())):
                manifest_files.add(entry.file)
                if manifest.get("command") != "convert":
                    result_directories.add(entry.file.parent)
    return [
        entry
        for entry in entries
        if entry.file not in manifest_files
        and (entry.file.name == "graph.gexf" or result_directories.isdisjoint(entry.file.parents))
    ]


def _iter_zip_entries(path: Path, absolute_path: PurePosixPath) -> Iterator[_Entry]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)[0]))
    except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        raise InputError(f"{path.name} is not a whole zip; download it again") from error
    members = {}
    for member in archive.infolist():
        name = member.filename
        if not (member.flag_bits & 0x800 or name.isascii()):  # macOS does not flag its UTF-8
            with suppress(ValueError):
                name = decode_text(name.encode("cp437"), Source(name, ""), "cp437")[0]
        parts = [part for part in clean_text(name).replace("\\", "/").split("/") if part.strip(".")]
        if (
            parts
            and not name.endswith(("/", "\\"))
            and not any(map(SYSTEM_FILE_PATTERN.match, parts))
        ):
            members[member] = absolute_path.joinpath(*parts)
    uncompressed_bytes = sum(
        member.file_size for member in members if member.file_size <= MAX_FILE_BYTES
    )
    if len(members) > MAX_FILES or uncompressed_bytes > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{path.name} holds more than the limit of {MAX_FILES:,} files or "
            f"{MAX_UNPACKED_BYTES / 1e6:g} MB; split it"
        )
    name_counts = Counter[PurePosixPath]()
    for member, file in sorted(
        members.items(), key=lambda item: get_natural_sort_key(Path(item[1]))
    ):
        name_counts[file] += 1
        unique_file = (
            file if name_counts[file] == 1 else file.with_stem(f"{file.stem} ({name_counts[file]})")
        )
        yield _Entry(
            unique_file,
            None,
            partial(_read_zip_member, archive, member, file.name),
            archive_path=path.resolve(),
        )


def _read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    if member.file_size > MAX_FILE_BYTES:
        raise LimitError(f"{name} is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB")
    # Only these two methods let decompression stop at the declared size.
    is_supported = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not is_supported:
        raise InputError(
            f"{name} has a password or uses an unsupported compression method; unpack the zip first"
        )
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise InputError(f"{name} is damaged in the zip; download it again") from error


def _build_map_names(entries: list[_Entry]) -> tuple[list[str], list[str]]:
    """Return paths relative to the common parent, and names without suffix where unique."""
    levels = zip(*(entry.file.parent.parts for entry in entries), strict=False)
    common_depth = len(list(takewhile(lambda directories: len(set(directories)) == 1, levels)))
    files = [PurePosixPath(*entry.file.parts[common_depth:]) for entry in entries]
    stems = Counter(file.parent / file.stem for file in set(files))
    names = [
        file.parent / file.stem if stems[file.parent / file.stem] == 1 else file for file in files
    ]
    return list(map(str, files)), list(map(str, names))


def _read_entry(
    entry: _Entry,
    template: MapFile,
    encoding: str | None,
    is_only_file: bool,
    columns: dict[str, Any],
    read_prose: ProseReader | None,
) -> list[MapFile]:
    failed: dict[str, InputError] = {}
    try:
        if entry.file.suffix.lower() == ".zip":
            raise InputError(f"{entry.file.name} is a zip inside the directory or zip; unpack it")
        if not (data := entry.load()):
            raise InputError(f"{entry.file.name} is empty")
        template = replace(template, sha256=sha256(data).hexdigest())
        if read_prose and is_prose(entry.file.name, data, encoding):
            return [_enforce_size_limit(replace(template, graph=read_prose(entry.file.name, data)))]
        # An edge table is read by path, so that its sibling node table is found.
        edge_table_path = (
            entry.path if get_node_file_name(entry.file.name) != entry.file.name else None
        )
        graphs = read_graphs(
            edge_table_path or entry.file.name,
            data=None if edge_table_path else data,
            sheet=entry.sheet,
            concept_map=True,
            encoding=encoding,
            failed=failed,
            **columns,
        )
    except InputError as error:
        return [replace(template, problem=str(error))]
    except Warning:  # raised only if the caller has turned warnings into errors
        raise
    except Exception as error:  # one malformed file must not abort the remaining files
        problem = f"{entry.file.name} is damaged ({type(error).__name__}); export it again"
        return [replace(template, problem=problem)]
    if len(graphs) + len(failed) == 1 and not entry.sheet and not failed:
        return [_enforce_size_limit(replace(template, graph=graph)) for graph in graphs.values()]
    prefix = "" if is_only_file else f"{template.name}: "
    for sheet, graph in graphs.items():
        graph.graph["sheet"] = sheet
    return [
        *(
            _enforce_size_limit(replace(template, name=prefix + sheet, graph=g))
            for sheet, g in graphs.items()
        ),
        *(replace(template, name=prefix + sheet, problem=str(e)) for sheet, e in failed.items()),
    ]


def _enforce_size_limit(map_file: MapFile) -> MapFile:
    """Return `map_file`, with a problem instead of its graph if it exceeds the size limit."""
    if not isinstance(map_file.graph, nx.Graph):
        raise InputError(
            f"expected a path or a NetworkX graph, got {type(map_file.graph).__name__}"
        )
    if len(map_file.graph) > MAX_CONCEPTS or map_file.graph.number_of_edges() > MAX_LINKS:
        limit = f"{MAX_CONCEPTS:,} concepts or {MAX_LINKS:,} links"
        return replace(
            map_file, graph=None, problem=f"{map_file.name} has more than the limit of {limit}"
        )
    return map_file
