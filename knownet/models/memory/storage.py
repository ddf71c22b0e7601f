"""The memory file. docs/memory.md describes it; every later release must open every version."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knownet.io.files import PathLike
from knownet.io.memory_file import FORMAT
from knownet.models.memory.documents import DEFAULT_SPLIT_THRESHOLD, DocumentStore, EncodedDocument
from knownet.models.memory.long_term import LongTermMemory
from knownet.models.memory.network import MemoryState
from knownet.models.memory.parameters import MemoryParameters
from knownet.text.languages import LANGUAGES
from knownet.text.vocabulary import PARAGRAPH_END, Vocabulary

_DIGEST_BYTES = 32
#: The settings that a header omits while they have these values.
_DEFAULTS = {"language": "en", "parser": None, "split_threshold": DEFAULT_SPLIT_THRESHOLD}


def write_state(state: MemoryState, path: PathLike) -> None:
    """Replace the file at `path` with `state`."""
    long_term, store, rng_state = state.long_term, state.documents, state.rng.bit_generator.state
    header = {
        "parameters": state.params.model_dump(),
        "seed": state.seed,
        "pcg64": {name: str(value) for name, value in rng_state["state"].items()},
        "unit": long_term.scale,
        "stop_words": sorted(state.vocabulary.stop_words),
        "phrases": sorted(state.vocabulary.phrases),
        "words": state.vocabulary.words,
        "surplus": np.trim_zeros(state.surplus, "b").tolist(),
        "documents": [entry.name for entry in store.entries],
    }
    vocabulary = state.vocabulary
    settings = {
        "language": vocabulary.language,
        "parser": vocabulary.parser,
        "split_threshold": state.split_threshold,
    }
    header |= {name: value for name, value in settings.items() if value != _DEFAULTS[name]}
    low, high = long_term.endpoints
    token_arrays = [entry.tokens for entry in store.entries]
    arrays = {
        "link_low": low,
        "link_high": high,
        "link_weight": long_term.scaled_weights[: long_term.link_count],
        "word_strength": long_term.scaled_strength[: long_term.word_count],
        "word_known": long_term.is_node[: long_term.word_count],
        "document_sha256": np.frombuffer(b"".join(e.digest for e in store.entries), np.uint8),
        "document_reads": np.array(store.read_counts),
        "document_verdict": np.array(store.verdicts),
        "document_length": np.array([len(tokens) for tokens in token_arrays]),
        "document_words": np.concatenate([np.zeros(0, np.int32), *token_arrays]),
    }
    FORMAT.write(path, header, arrays)


def read_state(path: PathLike) -> MemoryState:
    """Return the state stored at `path`, fully validated, since kernels do not check bounds."""
    header, arrays = FORMAT.read(path)
    try:
        word_lists = [header[name] for name in ("stop_words", "phrases", "words")]
        _check_condition(
            all(isinstance(x, str) for part in (*word_lists, header["documents"]) for x in part)
        )
        language, parser, threshold = (header.get(*item) for item in _DEFAULTS.items())
        _check_condition(language in LANGUAGES and isinstance(parser, str | None))
        stop_words, phrases, words = word_lists
        vocabulary = Vocabulary(stop_words, phrases, words, language, parser)
        long_term = _build_long_term_memory(float(header["unit"]), arrays)
        _check_condition(long_term.word_count <= len(vocabulary.numbers) == len(vocabulary.words))
        bit_generator = np.random.PCG64(0)
        generator_state = {name: int(header["pcg64"][name]) for name in ("state", "inc")}
        bit_generator.state = {**bit_generator.state, "state": generator_state}  # type: ignore[typeddict-item]
        return MemoryState(
            MemoryParameters.from_values(header["parameters"]),
            vocabulary,
            int(header["seed"]),
            np.random.Generator(bit_generator),
            long_term,
            _build_document_store(header["documents"], arrays, long_term.word_count),
            np.fromiter(header.get("surplus", ()), np.int64),
            int(threshold),
        )
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise FORMAT.build_corruption_error(path, "its parts do not agree") from error


def _build_long_term_memory(scale: float, arrays: dict[str, NDArray[Any]]) -> LongTermMemory:
    """Return the long-term memory in `arrays`, or raise `ValueError` if it is inconsistent."""
    low, high, weight = arrays["link_low"], arrays["link_high"], arrays["link_weight"]
    strength, is_node = arrays["word_strength"], arrays["word_known"] != 0
    _check_condition(len(low) == len(high) == len(weight) and len(strength) == len(is_node))
    _check_condition(
        ((low >= 0) & (low < high) & (high < len(is_node))).all() and 1 <= scale < np.inf
    )
    _check_condition((weight > 0).all() and np.isfinite(weight.sum() + strength.sum()))
    _check_condition(
        (is_node & (strength > 0))[low].all() and (is_node & (strength > 0))[high].all()
    )
    long_term = LongTermMemory()
    long_term.keys, long_term.scaled_weights = low.astype(np.int64) << 32 | high, weight
    long_term.scaled_strength, long_term.is_node = strength, is_node
    long_term.link_count, long_term.word_count, long_term.scale = len(weight), len(is_node), scale
    return long_term


def _build_document_store(
    names: list[str], arrays: dict[str, NDArray[Any]], word_count: int
) -> DocumentStore:
    """Return the documents in `arrays`, or raise `ValueError` if they are inconsistent."""
    tokens, lengths = arrays["document_words"], arrays["document_length"]
    read_counts, verdicts = arrays["document_reads"], arrays["document_verdict"]
    digests, ends = arrays["document_sha256"].reshape(len(names), _DIGEST_BYTES), np.cumsum(lengths)
    _check_condition(
        len(names) == len(read_counts) == len(verdicts) and lengths.sum() == len(tokens)
    )
    _check_condition(((lengths > 0) & (lengths <= len(tokens))).all())
    _check_condition(
        ((tokens >= PARAGRAPH_END) & (tokens < word_count)).all()
        and (tokens[ends - 1] == PARAGRAPH_END).all()
    )
    entries = [
        EncodedDocument(name, digest.tobytes(), tokens[end - length : end])
        for name, digest, end, length in zip(names, digests, ends, lengths, strict=True)
    ]
    return DocumentStore(entries, read_counts.tolist(), verdicts.tolist())


def _check_condition(condition: object) -> None:
    """Raise `ValueError` unless `condition` is true."""
    if not condition:
        raise ValueError
