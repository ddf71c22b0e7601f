"""Reading an input file as bytes or text, with a record of its provenance."""

import codecs
import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from knownet.errors import InputError, LimitError

type PathLike = str | os.PathLike[str]

MAX_BYTES = 200_000_000

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ACCENTED_WORD = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")


class SourceEntry(dict[str, str]):
    """An item of a manifest's ``inputs``. Its `path` protects the file, and is never written."""

    path: Path | None = None


@dataclass(frozen=True)
class Source:
    """The provenance of an input.

    Parameters
    ----------
    name
        The file name, without its directory.
    sha256
        The hash of the content.
    notes
        Assumptions made while reading it.
    path
        The absolute path, if it is a file on disk. No result is written over that file.
    """

    name: str
    sha256: str
    notes: tuple[str, ...] = ()
    path: Path | None = field(default=None, compare=False, repr=False)

    def __getstate__(self) -> dict[str, object]:
        # A path is valid on one machine only, and must not change the fingerprint of an input.
        return {name: value for name, value in vars(self).items() if name != "path"}

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def manifest_entry(self) -> dict[str, str]:
        """The name and hash, as ``run.json`` lists them."""
        entry = SourceEntry(name=self.name, sha256=self.sha256)
        entry.path = self.path
        return entry

    def with_notes(self, *notes: str) -> Source:
        """Return a copy with `notes` appended."""
        return replace(self, notes=(*self.notes, *notes))


def read_bytes(path: PathLike, limit: int = MAX_BYTES) -> tuple[bytes, Source]:
    """Return the content and source of a non-empty file of at most `limit` bytes."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a directory; give a file")
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except PermissionError as error:  # on Windows, also while another program has it open
        advice = "close it in other programs, or check its permissions"
        raise InputError(f"{path}: {error.strerror}; {advice}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    if too_large or len(data) > limit:
        raise LimitError(f"{path.name} is larger than the limit of {limit / 1e6:g} MB; split it")
    if not data:
        raise InputError(f"{path.name} is empty")
    return data, Source(path.name, hashlib.sha256(data).hexdigest(), path=path.absolute())


def decode_text(
    data: bytes, source: Source, encoding: str | None = None, code_page: str = "cp1252"
) -> tuple[str, Source]:
    """Decode `data` to NFC text with ``\\n`` line endings.

    Valid UTF-8 and UTF-16 take precedence over `encoding`, so a directory may mix encodings.
    Without `encoding`, the Windows `code_page` is assumed, and the returned source has a note.
    """
    import charset_normalizer

    try:
        fallback_encoding = codecs.lookup(encoding or code_page).name
    except LookupError as error:
        raise InputError(f"{source.name} cannot be read as {encoding}: {error}") from error
    # The threshold turns off a plausibility test that rejects short, accent-heavy tables.
    unicode_encodings = [] if encoding and data.isascii() else ["utf_8", "utf_16"]
    matches = charset_normalizer.from_bytes(
        data,
        cp_isolation=[*unicode_encodings, fallback_encoding],
        threshold=100,
        preemptive_behaviour=False,
    )
    # Bytes that are valid Unicode are Unicode, however odd the text looks.
    match = max(matches, key=lambda candidate: candidate.encoding.startswith("utf"), default=None)
    if match is None or _CONTROL_CHARACTER.search(text := str(match)):
        raise InputError(
            f"{source.name} is a binary file, or text in neither Unicode nor {fallback_encoding}; "
            "save it as UTF-8 text, or give its --encoding"
        )
    if not (encoding or match.encoding.startswith("utf")) and (word := _ACCENTED_WORD.search(text)):
        source = source.with_notes(
            f"{source.name} is not Unicode and was read as {fallback_encoding}. "
            f"If {word[0]!r} looks wrong, give --encoding."
        )
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError(f"{source.name} is empty")
    return unicodedata.normalize("NFC", text), source
