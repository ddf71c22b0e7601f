"""Spaces from sentence-transformers models, which need the extra ``embeddings``."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.files import Source
from knownet.text.languages import LANGUAGES
from knownet.utils.extras import build_missing_extra_error
from knownet.utils.immutable import Immutable
from knownet.utils.progress import track_progress

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

ENCODER_PREFIX = "hf:"

_BATCH_SIZE = 64


@dataclass(frozen=True)
class EncoderSpace(Immutable):
    """A sentence-transformers model. An instance holds only its name, so it pickles cheaply."""

    model_name: str
    language: str | None
    sources: tuple[Source, ...]

    @property
    def name(self) -> str:
        """The value of ``space`` that selects this model."""
        return ENCODER_PREFIX + self.model_name

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one row per text; zeros for a blank text.

        A text that exceeds the model's token limit is split into chunks. Its vector is the mean
        of their unit vectors, weighted by their token counts.
        """
        model = _load_model(self.model_name)
        lines = [" ".join(text.split()) for text in texts]
        chunks = {line: list(_split_for_model(model, line)) for line in set(lines) if line}
        # Sorted by length, a batch needs little padding.
        distinct = sorted({c for parts in chunks.values() for c, _ in parts}, key=_get_sort_key)
        vectors: dict[str, Floats] = {}
        for batch in track_progress(list(batched(distinct, _BATCH_SIZE, strict=False)), "Encoding"):
            rows = model.encode(
                list(batch),
                batch_size=_BATCH_SIZE,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
            vectors.update(zip(batch, rows, strict=True))
        embedded = np.zeros((len(lines), model.get_embedding_dimension()))
        for row, line in zip(embedded, lines, strict=True):
            if line:
                parts, weights = zip(*chunks[line], strict=True)
                row[:] = np.average([vectors[part] for part in parts], axis=0, weights=weights)
        return embedded


@cache
def load_encoder_space(model_name: str) -> EncoderSpace:
    """Return the space of a model on the Hugging Face Hub or in a directory."""
    model = _load_model(model_name)
    digest = hashlib.sha256()
    for tensor in model.parameters():
        digest.update(tensor.detach().float().contiguous().numpy())
    directory = Path(model_name).absolute() if Path(model_name).is_dir() else None
    source = Source(ENCODER_PREFIX + model_name, digest.hexdigest(), path=directory)
    return EncoderSpace(model_name, _read_card_language(model_name), (source,))


def split_to_limit(
    text: str, count_tokens: Callable[[str], int], max_tokens: float
) -> Iterator[tuple[str, int]]:
    """Yield consecutive chunks of `text` of at most `max_tokens`, each with its token count.

    The text is bisected at a sentence end in its middle half, or else at a space.

    Examples
    --------
    >>> list(split_to_limit("It rained. The old dam broke.", lambda text: len(text.split()), 4))
    [('It rained.', 2), ('The old dam broke.', 4)]
    """
    if (token_count := count_tokens(text)) <= max_tokens or len(text) < 2:
        yield text, max(token_count, 1)
        return
    middle, bounds = len(text) // 2, (len(text) // 4, 3 * len(text) // 4)
    offsets = [match.end() for match in re.compile(r"[.!?] ").finditer(text, *bounds)]
    offsets = offsets or [match.end() for match in re.compile(" ").finditer(text, *bounds)]
    offset = min(offsets, key=lambda offset: abs(offset - middle), default=middle)
    for half in (text[:offset], text[offset:]):
        yield from split_to_limit(half.strip(), count_tokens, max_tokens)


def _get_sort_key(chunk: str) -> tuple[int, str]:
    return len(chunk), chunk


def _split_for_model(model: SentenceTransformer, text: str) -> Iterator[tuple[str, int]]:
    """Yield the chunks of `text` that fit `model` together with its prompt and special tokens."""
    if not math.isfinite(model.max_seq_length or math.inf):  # static embeddings have no limit
        return iter([(text, 1)])

    def count_tokens(chunk: str) -> int:
        return len(model.tokenizer(chunk, add_special_tokens=False, verbose=False)["input_ids"])

    prompt = model.prompts.get(model.default_prompt_name) or ""
    reserved_count = model.tokenizer.num_special_tokens_to_add() + count_tokens(prompt)
    return split_to_limit(text, count_tokens, model.max_seq_length - reserved_count)


@cache
def _load_model(model_name: str) -> SentenceTransformer:
    """Load a model from safetensors weights, without running any code that comes with it."""
    name = ENCODER_PREFIX + model_name
    for path in Path(model_name).glob("**/pytorch_model.bin"):
        if not path.with_name("model.safetensors").exists():
            raise InputError(
                f"{path} is a pickle, which is never loaded; save the model as safetensors"
            )
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise build_missing_extra_error(f"space={name!r}", "embeddings") from error

    previous_hook = logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **kwargs | {"disable": True})
    )
    try:
        return SentenceTransformer(
            model_name,
            device="cpu",
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
    except Exception as error:  # the Hub client, the readers and PyTorch have no common base class
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise InputError(
            f"space={name!r} cannot be loaded ({reason[:200]}); it must name a model on the "
            "Hugging Face Hub or a directory, with safetensors weights and no code of its own"
        ) from error
    finally:
        logging.set_tqdm_hook(previous_hook)


def _read_card_language(model_name: str) -> str | None:
    """Return the model's language if its model card lists exactly one, and otherwise None."""
    from huggingface_hub import ModelCard, try_to_load_from_cache

    if Path(model_name).is_dir():
        card_path = Path(model_name, "README.md")
    else:
        repository = model_name if "/" in model_name else f"sentence-transformers/{model_name}"
        card_path = Path(str(try_to_load_from_cache(repository, "README.md")))
    if not card_path.is_file():
        return None
    listed = ModelCard.load(card_path, ignore_metadata_errors=True).data.language
    codes = [listed] if isinstance(listed, str) else list(listed or ())
    return codes[0] if len(codes) == 1 and codes[0] in LANGUAGES else None
