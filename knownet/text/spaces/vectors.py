"""Spaces with a vector for each word: knownet's own files, and word2vec or GloVe text."""

import hashlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.atomic import check_output_file, write_file_atomically
from knownet.io.files import PathLike, Source
from knownet.text.languages import LANGUAGES, load_stop_words
from knownet.text.words import is_stop_word, lemmatize_word, split_words
from knownet.utils.immutable import Immutable
from knownet.utils.names import normalize_label
from knownet.utils.progress import track_progress

FORMAT_VERSION = 1
FILE_NAME = "lsa.space"

_ARCHIVE_SUFFIXES = {".gz", ".xz", ".bz2", ".zip"}
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*\d+[ \t]+\d+[ \t\r]*\n)?")
_SINGLE_WORD_ENTRY = re.compile(rb"(\S+)[ \t]-?\d+\.\d+[ \t]-?\d+\.\d+\s")
_LANGUAGE_SAMPLE_SIZE = 300  # files are sorted by frequency, so these include stop words
_DIMENSION_SAMPLE_SIZE = 100  # lines


@dataclass(frozen=True, eq=False, repr=False)
class WordSpace(Immutable):
    """A space of word vectors. A text's vector is the sum of those of its content words.

    Parameters
    ----------
    words : mapping
        The integer key of each word.
    fetch : callable
        A function that returns the vectors for a list of keys.
    dimensions : int
        The length of a vector.
    name : str
        The name of the space in reports.
    language : str, optional
        The language code, or None if it cannot be determined from the file.
    sources : tuple of Source
        The files that the space was read or trained from.
    notes : tuple of str
        Remarks on the training.
    """

    words: Mapping[str, int]
    fetch: Callable[[list[int]], Any]
    dimensions: int
    name: str
    language: str | None = None
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Space {self.name!r}: {len(self.words):,} words, {self.dimensions} dimensions>"

    def embed(self, texts: Sequence[str]) -> Floats:
        """Compute the vectors of texts.

        Parameters
        ----------
        texts : sequence of str
            Words, clauses or sentences.

        Returns
        -------
        numpy.ndarray
            One row per text; zeros for a text without a known word.
        """
        keys = [
            [key for key in self._find_keys(text).values() if key is not None] for text in texts
        ]
        unique_keys, column = np.unique(list(itertools.chain(*keys)), return_inverse=True)
        if not len(unique_keys):
            return np.zeros((len(texts), self.dimensions))
        row = np.repeat(np.arange(len(texts)), [len(text_keys) for text_keys in keys])
        counts = sparse.csr_array(
            (np.ones(len(row)), (row, column)), (len(texts), len(unique_keys))
        )
        embedded: Floats = counts @ np.asarray(self.fetch(unique_keys.tolist()), dtype=float)
        return embedded

    def find_unknown_words(self, texts: Sequence[str]) -> list[str]:
        """Find the content words that have no vector.

        Parameters
        ----------
        texts : sequence of str
            Words, clauses or sentences.

        Returns
        -------
        list of str
            The distinct unknown words, in order of appearance.
        """
        pairs = (pair for text in texts for pair in self._find_keys(text).items())
        return list(dict.fromkeys(word for word, key in pairs if key is None))

    def nearest(self, word: str, count: int = 10) -> dict[str, float]:
        """Find the words that are most similar to a word.

        Parameters
        ----------
        word : str
            The query word.
        count : int
            The number of words to return.

        Returns
        -------
        dict
            The cosine of each word with `word`, in descending order.
        """
        (vector,) = self.embed([word])
        if not vector.any():
            raise InputError(f"{self.name} has no vector for {word!r}")
        query_keys = set(self._find_keys(word).values())
        others = [other for other, key in self.words.items() if key not in query_keys]
        vectors = self.fetch([self.words[other] for other in others])
        norms = np.linalg.norm(vectors, axis=1) * np.linalg.norm(vector)
        cosines = vectors @ vector / np.where(norms > 0, norms, 1)
        return {others[i]: float(cosines[i]) for i in np.argsort(-cosines, kind="stable")[:count]}

    def save(self, path: PathLike) -> None:
        """Write the space as a safetensors file that `read_space` accepts.

        Parameters
        ----------
        path : str or path
            The output file. It cannot be a file that the space was read or trained from.
        """
        from safetensors.numpy import save

        check_output_file(path, force=True, inputs=self.sources)
        metadata = {"version": FORMAT_VERSION, "language": self.language, "words": list(self.words)}
        vectors = np.ascontiguousarray(self.fetch(list(self.words.values())), dtype=np.float32)
        with write_file_atomically(path) as temporary_path:
            temporary_path.write_bytes(
                save({"vectors": vectors}, {"knownet_space": json.dumps(metadata)})
            )

    @classmethod
    def from_vectors(
        cls, words: Sequence[str], vectors: Any, name: str, **metadata: Any
    ) -> WordSpace:
        """Build a space from an array.

        Parameters
        ----------
        words : sequence of str
            The entries.
        vectors : numpy.ndarray
            One row per entry.
        name : str
            The name of the space in reports.
        **metadata
            Any of ``language``, ``sources`` and ``notes``.

        Returns
        -------
        WordSpace
            A space that holds `vectors` in memory.
        """
        index = {word: i for i, word in enumerate(words)}
        return cls(index, partial(np.take, vectors, axis=0), vectors.shape[1], name, **metadata)

    def _find_keys(self, text: str) -> dict[str, int | None]:
        """Return the key of `text` if it is an entry, and otherwise those of its content words."""
        for entry in (text, text.lower(), "_".join(text.split())):
            if entry in self.words:
                return {text: self.words[entry]}
        language = self.language or "en"
        forms = [word.form for word in split_words(text, language)]
        content = [form for form in forms if not is_stop_word(form, language)]
        return {form: self._find_key(form, language) for form in content}

    def _find_key(self, form: str, language: str) -> int | None:
        lemma = lemmatize_word(form, language)
        entries = (form, form.lower(), lemma, lemma.lower(), form.capitalize())
        return next((self.words[entry] for entry in entries if entry in self.words), None)


def read_space(path: PathLike) -> WordSpace:
    """Read a space that knownet trained, or word2vec or GloVe text vectors.

    Text vectors are indexed now and parsed on demand, so a file of gigabytes needs little memory.

    Parameters
    ----------
    path : str or path
        A file of vectors, or the output directory of ``knownet space train``.

    Returns
    -------
    WordSpace
        The space.

    Raises
    ------
    InputError
        If the file is damaged, packed or binary, or was written by a later knownet.
    """
    path = Path(path)
    path = path / FILE_NAME if path.is_dir() else path
    if path.suffix.lower() in _ARCHIVE_SUFFIXES:
        raise InputError(f"{path.name} is packed; unpack it and give the file of vectors")
    try:
        with path.open("rb") as file:
            start = file.read(4096)
            file.seek(0)
            source = Source(
                path.name, hashlib.file_digest(file, "sha256").hexdigest(), path=path.absolute()
            )
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path of the space") from error
    if b"knownet_space" in start[:100]:
        return _read_safetensors_space(path, source)
    if b"\0" in start or path.suffix.lower() == ".bin":
        raise InputError(
            f"{path.name} is not UTF-8 text; save the vectors in word2vec's text format "
            "(in gensim, save_word2vec_format with binary=False)"
        )
    return _read_text_space(path.resolve(), source)


def _read_safetensors_space(path: Path, source: Source) -> WordSpace:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            metadata = json.loads(file.metadata()["knownet_space"])
            version = metadata["version"]
            if version == FORMAT_VERSION:
                words, language = metadata["words"], metadata["language"]
                vectors = file.get_tensor("vectors")
                if vectors.shape[:-1] != (len(words),) or language not in (None, *LANGUAGES):
                    raise ValueError("its parts do not match")
                return WordSpace.from_vectors(
                    words, vectors, path.name, language=language, sources=(source,)
                )
    except (SafetensorError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path.name} is damaged ({error}); train or copy it again") from error
    raise InputError(
        f"{path.name} has format version {version}, and this knownet reads {FORMAT_VERSION}; "
        "upgrade knownet"
    )


def _read_text_space(path: Path, source: Source) -> WordSpace:
    """Index the byte offset of each entry in a file of text vectors."""
    offset, dimensions = _read_layout(path)
    if dimensions < 2:
        raise InputError(f"{path.name} is not a space; each line needs a word, then its numbers")
    words: dict[str, int] = {}
    with path.open("rb") as file:
        file.seek(offset)
        for line in track_progress(file, "Reading vectors"):
            # Splitting a whole line is slow, and unnecessary if its vector starts at field 2.
            match = _SINGLE_WORD_ENTRY.match(line)
            entry = match[1] if match else _split_entry(line, dimensions)[0]
            if word := normalize_label(entry.decode(errors="replace")):
                words.setdefault(word, offset)
            offset += len(line)
    fetch = partial(_read_vectors, path, dimensions)
    fetch(list(itertools.islice(words.values(), 1)))  # validates the first entry immediately
    frequent_words = {word.lower() for word in itertools.islice(words, _LANGUAGE_SAMPLE_SIZE)}
    stop_word_counts = {code: len(frequent_words & load_stop_words(code)) for code in LANGUAGES}
    best_code = max(stop_word_counts, key=stop_word_counts.__getitem__)
    language = best_code if stop_word_counts[best_code] >= _LANGUAGE_SAMPLE_SIZE / 10 else None
    return WordSpace(words, fetch, dimensions, path.name, language, (source,))


def _read_layout(path: Path) -> tuple[int, int]:
    """Return the byte offset of the first entry, and the number of dimensions.

    An entry may contain spaces, so the dimensions are the most common count of trailing numbers
    in the first lines. A byte order mark and word2vec's header line precede the first entry.
    """
    with path.open("rb") as file:
        head = b"".join(itertools.islice(file, _DIMENSION_SAMPLE_SIZE))
    offset = preamble.end() if (preamble := _PREAMBLE.match(head)) else 0
    counts = Counter(
        len(list(itertools.takewhile(_is_number, reversed(fields[1:]))))
        for fields in map(bytes.split, head[offset:].split(b"\n"))
        if fields
    )
    return offset, max(counts, key=counts.__getitem__, default=0)


def _split_entry(line: bytes, dimensions: int) -> tuple[bytes, list[bytes]]:
    """Return the entry in `line`, which may contain spaces, and the fields of its vector.

    A number that could be a surplus component is not taken as the end of the entry. The entry is
    then the first field, and the vector's length is wrong, which `_read_vectors` reports.
    """
    fields = line.split()
    entry, values = fields[:-dimensions], fields[-dimensions:]
    if len(entry) > 1:
        is_integer_before_decimals = entry[-1].isdigit() and all(b"." in value for value in values)
        if is_integer_before_decimals or not _is_number(entry[-1]):  # "route 66", ". . ."
            return b" ".join(entry), values
    return fields[0] if len(fields) > 1 else b"", fields[1:]


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _read_vectors(path: Path, dimensions: int, offsets: list[int]) -> Floats:
    """Return the vectors in the lines that start at the byte `offsets`."""
    vectors = np.empty((len(offsets), dimensions))
    with path.open("rb") as file:
        for vector, offset in zip(vectors, offsets, strict=True):
            file.seek(offset)
            _, fields = _split_entry(file.readline(), dimensions)
            try:
                vector[:] = list(map(float, fields)) if len(fields) == dimensions else np.nan
            except ValueError:
                vector[:] = np.nan
            if not np.isfinite(vector).all():
                file.seek(0)
                starts = itertools.accumulate(map(len, file), initial=0)
                line_number = next(n for n, start in enumerate(starts, 1) if start >= offset)
                raise InputError(
                    f"{path.name}, line {line_number}: expected a word and {dimensions} numbers, "
                    "as in word2vec or GloVe text vectors"
                )
    return vectors
