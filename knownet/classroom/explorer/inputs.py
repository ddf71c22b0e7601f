"""Storage of uploaded files, and parsing of the explorer's input for each kind of model."""

import hashlib
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from knownet.classroom.explorer.profiles import Profile
from knownet.errors import InputError, KnownetError, LimitError
from knownet.io.documents.corpus import Corpus, read_corpus
from knownet.io.documents.reader import split_blocks
from knownet.models.multiplication.problems import Problems
from knownet.samples import sample
from knownet.text.parser.pipeline import get_default_pipeline, load_pipeline
from knownet.text.parsing import parse_propositions
from knownet.text.propositions import Propositions
from knownet.text.reading import read_text
from knownet.text.units import Text

type ModelInput = Text | Propositions | Corpus | Problems

MAX_INPUT_BYTES = 10_000_000
INPUT_LIMIT_MESSAGE = f"the input is over the limit of {MAX_INPUT_BYTES / 1e6:g} MB; use a part"

_CACHED_INPUT_COUNT = 8
_PASTED_TITLE = "Your text"
# A row of one-word column names, one of which is that of the documents' text.
_CORPUS_HEADER = re.compile(
    r"\A\s*(?=.*\b(?:text|paragraph|body|content|abstract)\b)(?:\w+ *[,;\t] *)+\w+ *\r?\n",
    re.IGNORECASE,
)


class InputSpec(BaseModel):
    """The input of a run: an upload, pasted text or a sample, in that order of precedence."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    upload: str = Field(default="", pattern=r"^([0-9a-f]{32})?$")
    text: str = ""
    sample: str = ""
    language: str = "en"
    beliefs: str = ""


@dataclass
class _CacheEntry:
    """A parsed input. Concurrent requests for it wait on `lock`, so that it is parsed once."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    value: ModelInput | None = None


class InputStore:
    """The files in `directory` that were uploaded, and a cache of parsed inputs."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._get_cache_entry = lru_cache(_CACHED_INPUT_COUNT)(lambda *_: _CacheEntry())

    def save_upload(self, filename: str, content: bytes) -> str:
        """Store a file until the server stops, and return its id."""
        filename = re.sub(r"[^\w .-]", "_", filename)[-60:].lstrip(". ") or "input"
        upload_id = hashlib.sha256(f"{filename}/".encode() + content).hexdigest()[:32]
        if not (self.directory / upload_id).exists():
            with self._write_temporary_file(filename, content) as path:
                path.parent.rename(self.directory / upload_id)
        return upload_id

    def load(self, profile: Profile, spec: InputSpec) -> ModelInput | None:
        """Return the parsed input, or None if the model takes none."""
        if profile.input_kind is None:
            if spec != InputSpec():
                raise InputError("this model takes no input")
            return None
        if not spec.upload and not spec.text.strip():
            names = [entry.name for entry in profile.samples]
            if spec.sample and spec.sample not in names:
                raise InputError(f"this model has no sample {spec.sample!r}")
            spec = InputSpec(sample=spec.sample or names[0], beliefs=spec.beliefs)
        entry = self._get_cache_entry(profile.input_kind, spec)
        with entry.lock:
            if entry.value is None:
                entry.value = self._parse_input(profile.input_kind, spec)
            return entry.value

    def _parse_input(self, kind: str, spec: InputSpec) -> ModelInput:
        if spec.upload:
            path = next((self.directory / spec.upload).glob("*"), None)
            if path is None:
                raise InputError("the explorer was restarted and lost the file; load it again")
            return _read_input(kind, path, spec)
        if not spec.text:
            if kind == "problems":
                return Problems.from_input(spec.sample)
            return _read_input(kind, sample(spec.sample), spec)
        content = spec.text.encode(errors="replace")
        if len(content) > MAX_INPUT_BYTES:
            raise LimitError(INPUT_LIMIT_MESSAGE)
        if kind == "documents" and not _CORPUS_HEADER.match(spec.text):
            corpus = Corpus.from_documents(block.text for block in split_blocks(spec.text))
            corpus.title = _PASTED_TITLE
            return corpus
        # `read_text` recognises its own tables in a .txt file, by their column names.
        suffix = ".csv" if kind in ("documents", "problems") else ""
        with self._write_temporary_file(_PASTED_TITLE + suffix, content) as path:
            return _read_input(kind, path, spec)

    @contextmanager
    def _write_temporary_file(self, filename: str, content: bytes) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.directory) as directory:
            path = Path(directory, filename)
            path.write_bytes(content)
            yield path


def _read_input(kind: str, path: Path, spec: InputSpec) -> ModelInput:
    if kind == "problems":
        return Problems.from_input(path)
    if kind == "documents":
        return read_corpus(path)
    text = read_text(path, language=spec.language)
    if kind == "text":
        return text
    if spec.beliefs.strip():
        return _parse_with_beliefs(text, spec.beliefs)
    return Propositions.from_text(text) if isinstance(text, Text) else text


def _parse_with_beliefs(text: Text | Propositions, beliefs: str) -> Propositions:
    if isinstance(text, Propositions):
        raise InputError(
            f"{text.title} is a table, which lists beliefs as rows of kind K; empty “Beliefs”"
        )
    parser = get_default_pipeline(text.language)
    try:
        load_pipeline(parser)
    except KnownetError as error:
        raise InputError(f"“Beliefs” needs a parser, but {error}") from error
    return parse_propositions(
        text, parser=parser, knowledge=list(filter(str.strip, beliefs.splitlines()))
    )
