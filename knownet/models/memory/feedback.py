"""Feedback: accepted documents strengthen their links, and rejected ones weaken them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import InputError
from knownet.models.memory.documents import DocumentBatch, EncodedDocument, Verdict
from knownet.models.memory.network import MemoryState
from knownet.text.corpora import is_path, load_corpus


def apply_feedback(
    state: MemoryState, accept: Any, reject: Any, again: bool, encoding: str | None
) -> dict[str, Any]:
    """Implement `Memory.feedback`."""
    accepted, rejected = (_resolve_documents(state, items, encoding) for items in (accept, reject))
    skipped, total = accepted.skipped + rejected.skipped, len(accepted.entries + rejected.entries)
    if not total:
        raise InputError(skipped[0] if skipped else "give a document to accept or to reject")
    digests = {document.digest for document in accepted.entries}
    if conflicts := [document.name for document in rejected.entries if document.digest in digests]:
        raise InputError(f"{conflicts[0]!r} is both accepted and rejected; choose one")
    counts = {
        "accepted": _apply_verdict(state, accepted.entries, Verdict.ACCEPTED, again),
        "rejected": _apply_verdict(state, rejected.entries, Verdict.REJECTED, again),
    }
    return {**counts, "repeats": total - sum(counts.values()), "skipped": skipped}


def _apply_verdict(
    state: MemoryState, documents: Sequence[EncodedDocument], verdict: Verdict, again: bool
) -> int:
    """Add `verdict` to the links of each document's working memory, grown without retrieval.

    Returns the number of documents applied. Unless `again` is true, documents that already have
    this verdict are skipped.
    """
    store, link_sets, applied_count = state.documents, [], 0
    for document in documents:
        index = store.add_document(document)
        state.long_term.reserve_words(document.tokens)
        if again or store.verdicts[index] != verdict:
            store.verdicts[index] = verdict
            applied_count += 1
            for section in state.split_sections(document):
                link_sets.append(state.grow_working_memory(section, section.tokens).links)
                if verdict == Verdict.ACCEPTED:
                    store.read_counts[index] = max(store.read_counts[index], 1)
                    state.long_term.strengthen_links(link_sets[-1])
    if verdict == Verdict.REJECTED and link_sets:
        state.long_term.weaken_links(link_sets)
    return applied_count


def _resolve_documents(state: MemoryState, items: Any, encoding: str | None) -> DocumentBatch:
    """Return the documents that `items` identifies. A file takes precedence over a stored name."""
    if not isinstance(items, list | tuple | set | range | np.ndarray | pd.Series | pd.Index):
        items = [] if items is None else [items]
    resolved = DocumentBatch()
    for item in items:
        if isinstance(item, str | int | np.integer) and not is_path(item):
            resolved.entries.append(state.documents.find_document(item))
            continue
        try:
            batch = state.documents.encode_corpus(load_corpus(item, encoding), state.vocabulary)
        except InputError as error:
            batch = DocumentBatch(skipped=[str(error)])
        resolved.entries += batch.entries
        resolved.skipped += batch.skipped
    return resolved
