"""Synonym suggestions: the reference concept that a student's term may denote."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from knownet.classroom.map_grading.concepts import ConceptMap, Vocabulary
from knownet.classroom.map_grading.synonyms import select_open_suggestions
from knownet.graphs.arrays import Floats
from knownet.text.spaces.loading import WordLlama
from knownet.text.words import is_stop_word, lemmatize_word, split_words
from knownet.utils.progress import track_progress

_SHORTLIST_SIZE = 3
_MIN_SPELLING_RATIO = 0.85
_MIN_SUGGESTION_COSINE = 0.4
_MIN_CANDIDATE_COSINE = 0.25  # for the column other_candidates
_MAX_LABEL_LENGTH = 120  # longer labels are truncated before comparison
_NUMBERING = re.compile(r"^\d+[.):]\s+")
_NEGATING_PREFIXES = (
    "un",
    "in",
    "im",
    "ir",
    "il",
    "non",
    "no",
    "not",
    "dis",
    "de",
    "anti",
    "ab",
    "an",
    "a",
)


def suggest_synonyms(
    students: Sequence[ConceptMap], references: Sequence[ConceptMap], labels: dict[str, str]
) -> list[dict[str, Any]]:
    """Return a sheet row for each student concept that no reference has, most likely first.

    A reference concept gets a row only if more references use a nearly identical label. Two
    concepts that occur in the same map are never suggested for each other.
    """
    map_indices: dict[str, set[int]] = {}
    for map_index, concept_map in enumerate([*references, *students]):
        for concept in concept_map.concepts:
            map_indices.setdefault(concept, set()).add(map_index)
    reference_counts = {
        c: sum(map_index < len(references) for map_index in maps) for c, maps in map_indices.items()
    }
    reference_concepts = sorted(
        (c for c in map_indices if reference_counts[c]), key=lambda c: -reference_counts[c]
    )
    terms = [c for c in reference_concepts if reference_counts[c] < len(references)] + [
        c for c in map_indices if not reference_counts[c]
    ]
    if not terms:
        return []
    texts = [concept[:_MAX_LABEL_LENGTH] for concept in [*reference_concepts, *terms]]
    embeddings, trigrams = _normalize_rows(WordLlama().embed(texts)), _build_trigram_matrix(texts)
    reference_trigrams = trigrams[: len(reference_concepts)].T.tocsr()
    forms: dict[str, list[int]] = {}
    for j, concept in enumerate(reference_concepts):
        for form in _list_short_forms(concept):
            forms.setdefault(form, []).append(j)
    rank = {concept: j for j, concept in enumerate(reference_concepts)}

    # A reference's misspelling is excluded as a candidate for later terms.
    rows, is_candidate = [], np.ones(len(reference_concepts), dtype=bool)
    for i, term in enumerate(track_progress(terms, "Suggesting synonyms"), len(reference_concepts)):
        cosines = embeddings[: len(reference_concepts)] @ embeddings[i] * is_candidate
        trigram_cosines = (trigrams[i : i + 1] @ reference_trigrams).toarray()[0] * is_candidate
        nearest = [
            np.argsort(-values, kind="stable")[:_SHORTLIST_SIZE]
            for values in (cosines, trigram_cosines)
        ]
        same_form = [j for form in _list_short_forms(term) for j in forms.get(form, [])]
        candidates = []
        for j in sorted({*np.concatenate(nearest).tolist(), *same_form}):
            if (
                is_candidate[j]
                and j < rank.get(term, len(reference_concepts))
                and map_indices[term].isdisjoint(map_indices[reference_concepts[j]])
            ):
                strength, reason = _score_similarity(term, reference_concepts[j], float(cosines[j]))
                if strength >= (1 if reference_counts[term] else _MIN_CANDIDATE_COSINE):
                    # Of several spellings, the one that most references use comes first.
                    candidates.append((min(strength, 1), -j, labels[reference_concepts[j]], reason))
        candidates.sort(reverse=True)
        is_suggested = bool(candidates) and candidates[0][0] >= _MIN_SUGGESTION_COSINE
        if is_suggested and reference_counts[term]:
            is_candidate[rank[term]] = False
        if is_suggested or not reference_counts[term]:
            row = {
                "term": labels[term],
                "same_as": candidates[0][2] if is_suggested else "",
                "why": candidates[0][3] if is_suggested else "",
                "other_candidates": " / ".join(
                    other[2] for other in candidates[is_suggested : is_suggested + 2]
                ),
                "maps": len(map_indices[term]),
            }
            is_student_term = max(map_indices[term]) >= len(references)
            sort_key = (
                not is_suggested,
                not is_student_term,
                -candidates[0][0] if is_suggested else 0,
                -len(map_indices[term]),
            )
            rows.append(((*sort_key, term), row))
    return [row for _, row in sorted(rows, key=lambda entry: entry[0])]


def count_gainable_links(
    students: Sequence[ConceptMap],
    references: Sequence[ConceptMap],
    sheet: pd.DataFrame,
    vocabulary: Vocabulary,
) -> int:
    """Return how many more student links a reference would have, with all suggestions accepted."""
    synonyms = {
        vocabulary.get_key(row.term): vocabulary.get_key(row.same_as)
        for row in select_open_suggestions(sheet).itertuples()
    }

    def count_shared_links(mapping: dict[str, str]) -> int:
        def list_pairs(maps: Sequence[ConceptMap]) -> list[frozenset[str]]:
            links = (link for concept_map in maps for link in concept_map.links.links)
            return [frozenset(mapping.get(key, key) for key in map(str, link)) for link in links]

        reference_pairs = set(list_pairs(references))
        return sum(pair in reference_pairs for pair in list_pairs(students))

    return count_shared_links(synonyms) - count_shared_links({})


def _score_similarity(term: str, concept: str, cosine: float) -> tuple[float, str]:
    """Return a similarity (1 for a lexical match, otherwise the cosine) and its explanation."""
    term, concept = (_NUMBERING.sub("", text) for text in (term, concept))
    if _is_contrasting_pair(term, concept):
        return min(cosine, _MIN_CANDIDATE_COSINE), ""
    if _lemmatize_content_words(term) and _lemmatize_content_words(
        term
    ) == _lemmatize_content_words(concept):
        return 1, "same words"
    if not _list_short_forms(term).isdisjoint(_list_short_forms(concept)) and (" " in term) != (
        " " in concept
    ):
        return 1, "initials or spacing"
    if (
        SequenceMatcher(None, term[:_MAX_LABEL_LENGTH], concept[:_MAX_LABEL_LENGTH]).ratio()
        >= _MIN_SPELLING_RATIO
    ):
        return 1, "similar spelling"
    return min(cosine, 0.99), f"related meaning ({cosine:.2f})"


def _is_contrasting_pair(term: str, concept: str) -> bool:
    """Return whether the labels differ only by a sign, number, letter or negating prefix."""
    term_words, concept_words = (
        set(re.findall(r"[^\W_]+|[+−]|-(?!\w)", text)) for text in (term, concept)
    )
    term_only, concept_only = term_words - concept_words, concept_words - term_words
    different = term_only | concept_only
    if (
        different
        and term_words & concept_words
        and all(len(w) == 1 or w.isdigit() for w in different)
    ):
        return different != {"a"}
    return any(
        word.startswith(prefix) and word.removeprefix(prefix) in others | {""}
        for words, others in ((term_only, concept_only), (concept_only, term_only))
        for word in words
        for prefix in _NEGATING_PREFIXES
        if word != prefix or word in ("no", "not", "non")
    )


def _lemmatize_content_words(concept: str) -> list[str]:
    forms = [word.form for word in split_words(concept[:_MAX_LABEL_LENGTH].replace("-", " "))]
    return [lemmatize_word(form) for form in forms if form not in ("a", "an", "the", "and", "of")]


def _list_short_forms(concept: str) -> set[str]:
    """Return the concatenated lemmas of `concept`, and its initials with or without stop words."""
    forms = [word.form for word in split_words(concept[:_MAX_LABEL_LENGTH])]
    initials = ["".join(w[:1] for w in forms if keep or not is_stop_word(w)) for keep in (0, 1)]
    return {
        form
        for form in ["".join(_lemmatize_content_words(concept)).replace(".", ""), *initials]
        if len(form) > 2
    }


def _normalize_rows(vectors: Floats) -> Floats:
    unit_vectors: Floats = vectors / np.maximum(
        np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12
    )
    return unit_vectors


def _build_trigram_matrix(texts: Sequence[str]) -> sparse.csr_array:
    """Return a unit-length row of character-trigram indicators for each text."""
    columns: dict[str, int] = {}
    cells = []
    for row, text in enumerate(texts):
        trigrams = dict.fromkeys(f" {text} "[index : index + 3] for index in range(len(text) or 1))
        cells += [
            (len(trigrams) ** -0.5, row, columns.setdefault(trigram, len(columns)))
            for trigram in trigrams
        ]
    values, *index = zip(*cells, strict=True)
    return sparse.csr_array((values, index))
