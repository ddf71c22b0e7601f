"""The layout of a memory file, and a reader of its links alone."""

import zipfile

import numpy as np

from knownet.graphs.arrays import GraphArrays
from knownet.io.archive import ArchiveFormat
from knownet.io.files import PathLike

FORMAT = ArchiveFormat(
    "knownet memory",
    version=1,
    max_bytes=1_000_000_000,
    arrays={
        "link_low": "<i4",
        "link_high": "<i4",
        "link_weight": "<f8",
        "word_strength": "<f8",
        "word_known": "u1",
        "document_sha256": "u1",
        "document_reads": "<i8",
        "document_verdict": "i1",
        "document_length": "<i8",
        "document_words": "<i4",
    },
)


def is_memory_file(path: PathLike) -> bool:
    """Return whether `path` is a ZIP archive with the members of a memory file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "link_weight" in archive.namelist()
    except OSError, zipfile.BadZipFile:
        return str(path).endswith(".memory")  # its reader then names the fault


def read_memory_links(path: PathLike) -> GraphArrays:
    """Return the long-term memory in the file `path` as a graph of words."""
    header, arrays = FORMAT.read(path)
    try:
        is_node = arrays["word_known"] != 0
        words = [str(word) for word in header["words"][: len(is_node)]]
        low, high = (arrays[name].astype(np.int64) for name in ("link_low", "link_high"))
        weight = arrays["link_weight"] / max(float(header["unit"]), 1.0)
        is_valid = (low >= 0) & (low < high) & is_node[low] & is_node[high] & np.isfinite(weight)
        if not (is_valid.all() and len(words) == len(is_node) and len(low) == len(weight)):
            raise ValueError
        return GraphArrays(words, low, high, weight).with_nodes(is_node)
    except (LookupError, TypeError, ValueError) as error:
        raise FORMAT.build_corruption_error(path, "its parts do not agree") from error
