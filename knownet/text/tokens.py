"""Factorisation of a long text into distinct tokens, without a Python string per token."""

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Ints
from knownet.utils.jit import compile_kernel

_LINE_BREAK = 10


def factorize_tokens(texts: list[bytes]) -> tuple[NDArray[np.int32], list[str], Ints]:
    """Index the tokens of UTF-8 `texts`, in which a line break follows each token.

    Return the index of every token, the distinct tokens in order of appearance, and the
    cumulative token count at the end of each text.

    Examples
    --------
    >>> indices, tokens, ends = factorize_tokens([b"to\\nbe\\n", b"\\nor\\n\\nbe\\n"])
    >>> indices.tolist(), tokens, ends.tolist()
    ([0, 1, 2, 1], ['to', 'be', 'or'], [2, 4])
    """
    data, text_ends = b"".join(texts), np.cumsum([len(text) for text in texts])
    hash_table = np.zeros(1 << len(data).bit_length(), np.int32)  # load factor at most 0.5
    indices, distinct, ends = _factorize_bytes(np.frombuffer(data, np.uint8), text_ends, hash_table)
    return indices, distinct.tobytes().decode().split("\n")[:-1], ends


@compile_kernel
def _factorize_bytes(
    data: NDArray[np.uint8], text_ends: Ints, hash_table: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.uint8], Ints]:
    """Factorise `data` by open addressing; `hash_table` holds a token's index plus 1, or 0."""
    indices, ends = np.empty(len(data) // 2, np.int32), np.empty(len(text_ends), np.int64)
    distinct, distinct_starts = (
        np.empty(len(data), np.uint8),
        np.empty(len(data) // 2 + 1, np.int64),
    )
    mask, token_count, distinct_count, token_start, hash_value = len(hash_table) - 1, 0, 0, 0, 0
    distinct_starts[0] = 0
    for text_index in range(len(text_ends)):
        for offset in range(token_start, text_ends[text_index]):
            if data[offset] != _LINE_BREAK:
                hash_value = (hash_value ^ data[offset]) * 0x100000001B3
                continue
            if offset > token_start:
                slot = (hash_value ^ hash_value >> 29) & mask
                while hash_table[slot]:
                    shift, k = distinct_starts[hash_table[slot] - 1] - token_start, token_start
                    while k <= offset and distinct[shift + k] == data[k]:
                        k += 1
                    if k > offset:
                        break
                    slot = slot + 1 & mask
                if not hash_table[slot]:
                    for k in range(token_start, offset + 1):
                        distinct[distinct_starts[distinct_count] + k - token_start] = data[k]
                    distinct_starts[distinct_count + 1] = (
                        distinct_starts[distinct_count] + offset + 1 - token_start
                    )
                    distinct_count += 1
                    hash_table[slot] = distinct_count
                indices[token_count] = hash_table[slot] - 1
                token_count += 1
            token_start, hash_value = offset + 1, 0
        ends[text_index] = token_count
    return indices[:token_count], distinct[: distinct_starts[distinct_count]], ends
