"""The features of a protocol for each unit, and the probability of recall that they give.

A protocol's word matches a unit's word if they share a lemma or have similar vectors. A match
counts as far as `compute_posteriors` aligns the word to that unit. ``analysis/fit_scoring.py``
fits the weights.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from knownet.graphs.arrays import Floats, Ints
from knownet.studies.protocols.alignment import STAY_PROBABILITIES, compute_posteriors
from knownet.studies.protocols.negation import Polarity
from knownet.studies.protocols.tokens import SENTENCE_BOUNDARY, Tokens, Vocabulary
from knownet.text.spaces.loading import Space
from knownet.utils.progress import track_progress
from knownet.utils.threads import apply_blas_limit

#: The intercept, and the change in the log odds of recall when a feature increases by 1.
WEIGHTS = {"intercept": -5.14, "aligned": 4.19, "coverage": 4.87, "context": 2.56}

#: The similarity of two words rises from 0 to 1 over this range of their cosine.
COSINE_RANGE = (0.2, 0.8)
#: The weight of a function word, relative to a content word.
FUNCTION_WORD_WEIGHT = 0.4
#: The emission likelihood of a word that matches nothing in the unit.
BACKGROUND_LIKELIHOOD = 0.5
EMISSION_EXPONENT = 1.3
#: A unit of more weight than this is recalled by its gist, so further words count for less.
LONG_UNIT_WEIGHT = 10.0
#: A protocol's probabilities rise from 0 to their full value over this range of ``relevance``.
RELEVANCE_RANGE = (0.05, 0.2)
#: Over this range of ``aligned``, a unit gets its full probability even in an irrelevant protocol.
EXPLICIT_RANGE = (0.55, 0.75)

_COVERAGE_PRIOR = 2.0  # weight of unmatched words added to each unit; short units match by chance
_LENGTH_PRIOR = 0.3  # added to the relative length of each unit
_SIGNIFICANT_SHARE = 0.4  # of the strongest match in the same unit
_SYNONYM_SIMILARITY = 0.6  # a negated word contradicts only a word that is at least this similar
_NEGATION_WINDOW = 4  # words
_OPPOSITE_AFFINITY = 0.5  # a statement aligns to a unit of its own polarity, if there is one
_CONTRADICTION_WEIGHT = 3  # of a contradicted sentence, against the unit's other sentences
_EVIDENCE_MARGIN = 4  # words by which evidence may be longer than its unit, on each side
_BLOCK_SIZE = 2000  # forms whose cosines are computed at once


class Match(NamedTuple):
    """The comparison of one protocol with a text, with one array element per unit.

    Attributes
    ----------
    features
        ``aligned`` is the square root of the weighted share of the unit's words that aligned
        words match. ``coverage`` is that share without alignment, and ``context`` its mean over
        the two adjacent units. ``relevance`` is the share of the protocol's content words that
        are aligned matches, and is the same for all units.
    is_negated
        Whether the protocol and the unit have opposite polarity.
    start, end
        The character offsets of the supporting words in the protocol; equal if there are none.
    """

    features: dict[str, Floats]
    is_negated: NDArray[np.bool_]
    start: Ints
    end: Ints


class _Pairs(NamedTuple):
    """The matching pairs of a protocol's word and a unit's word, ordered by `token`."""

    token: Ints
    word: Ints
    similarity: Floats
    is_opposite: NDArray[np.bool_]  # one word is negated, and the other's clause is affirmative


def compute_probabilities(
    features: Mapping[str, Floats], weights: Mapping[str, float] = WEIGHTS
) -> Floats:
    """Return the probability of recall, which is 0 for a unit without an aligned match."""
    log_odds = weights["intercept"] + sum(
        weights[name] * values for name, values in features.items() if name in weights
    )
    factor = np.maximum(
        np.interp(features["relevance"], RELEVANCE_RANGE, (0, 1)),
        np.interp(features["aligned"], EXPLICIT_RANGE, (0, 1)),
    )
    return np.where(features["aligned"] > 0, factor * expit(log_odds), 0.0)


def match_protocols(
    units: Sequence[str], transcripts: Sequence[str], space: Space | None, language: str = "en"
) -> Iterator[Match]:
    """Yield the `Match` of each transcript with `units`. Without `space`, only lemmas match."""
    vocabulary = Vocabulary(language)
    unit_tokens = [vocabulary.tokenize(unit) for unit in units]
    protocols = [vocabulary.tokenize(text) for text in track_progress(transcripts, "Splitting")]
    matcher = _Matcher(unit_tokens, vocabulary, space)
    yield from map(matcher.match_protocol, track_progress(protocols, "Scoring"))


class _Matcher:
    """The words of a text's units, with their weights and their similarity to each form."""

    def __init__(self, units: list[Tokens], vocabulary: Vocabulary, space: Space | None) -> None:
        self.unit_count = len(units)
        self.lengths = np.array([len(unit.form) for unit in units])
        words = Tokens(*map(np.concatenate, zip(*units, strict=True)))
        self.unit = np.repeat(np.arange(len(units)), self.lengths)
        self.sentence = np.cumsum(words.boundary == SENTENCE_BOUNDARY) - 1
        self.sentence_counts = self._sum_by_unit(words.boundary == SENTENCE_BOUNDARY)
        self.polarity = words.polarity
        self.is_content_form = vocabulary.is_content
        self.form_weight = np.where(self.is_content_form, 1, FUNCTION_WORD_WEIGHT)
        is_content = self.is_content_form[words.form]
        # In a unit without content words, the function words carry the meaning.
        self.is_key = is_content | (self._sum_by_unit(is_content) == 0)[self.unit]

        lemma_ids = np.unique([lemma.lower() for lemma in vocabulary.lemmas], return_inverse=True)[
            1
        ]
        lemma = lemma_ids[words.form]
        _, pair, repetitions = np.unique(
            lemma * len(units) + self.unit, return_inverse=True, return_counts=True
        )
        share = 1 / repetitions[pair]  # a lemma counts once in a unit
        unit_frequency = np.bincount(lemma, share)[lemma]
        rarity = np.log1p(len(units) / unit_frequency) / np.log1p(len(units))
        self.weight = share * self.form_weight[words.form] * rarity
        total = np.maximum(self._sum_by_unit(self.weight), 1e-9)
        self.total_weight = np.minimum(total, np.sqrt(total * LONG_UNIT_WEIGHT))
        size = self._sum_by_unit(share * self.form_weight[words.form])
        # A long unit matches more words by chance, so each of its matches is weaker evidence.
        self.length_penalty = 1 / (size / size.mean() + _LENGTH_PRIOR)
        self.similarity = _compute_similarities(vocabulary, lemma_ids, words.form, space)

    def match_protocol(self, tokens: Tokens) -> Match:
        """Return the features and the evidence of one protocol."""
        pairs = self._find_pairs(tokens)
        posterior = self._align_words(tokens, pairs)
        support = pairs.similarity * posterior[pairs.token, self.unit[pairs.word]]
        is_content = self.is_content_form[tokens.form]
        is_key = self.is_key[pairs.word] & (is_content[pairs.token] | (pairs.similarity == 1))
        key_support = support * is_key
        is_contradicted = self._find_contradicted_words(pairs, is_key, posterior)
        start, end = self._find_evidence(tokens, pairs, key_support, posterior.argmax(axis=1))

        signed_weight = self.weight * np.where(is_contradicted, -_CONTRADICTION_WEIGHT, 1)
        aligned = self._sum_by_unit(signed_weight * self._compute_word_maxima(pairs.word, support))
        matched = self._sum_by_unit(
            self.weight * self._compute_word_maxima(pairs.word, pairs.similarity)
        )
        share = np.pad(np.minimum(matched / self.total_weight, 1), 1, mode="reflect")
        token_support = _compute_group_maxima(pairs.token, key_support, len(is_content))
        relevance = token_support.sum() / max(int(is_content.sum()), 1)
        features = {
            "aligned": np.sqrt(np.clip(aligned / self.total_weight, 0, 1) * (end > start)),
            "coverage": np.minimum(matched / (self.total_weight + _COVERAGE_PRIOR), 1),
            "context": (share[:-2] + share[2:]) / 2,
            "relevance": np.full(self.unit_count, min(relevance, 1)),
        }
        return Match(features, self._sum_by_unit(is_contradicted) > 0, start, end)

    def _find_pairs(self, tokens: Tokens) -> _Pairs:
        matrix = self.similarity[tokens.form].tocoo()
        in_protocol, in_text = tokens.polarity[matrix.row], self.polarity[matrix.col]
        # Protocols often paraphrase a negated unit without a negator, so fewer of its words count.
        is_opposite = ((in_protocol >= Polarity.COMPLEMENT) & (in_text == Polarity.AFFIRMATIVE)) | (
            (in_text == Polarity.NEGATED) & (in_protocol == Polarity.AFFIRMATIVE)
        )
        return _Pairs(matrix.row, matrix.col, matrix.data, is_opposite)

    def _align_words(self, tokens: Tokens, pairs: _Pairs) -> Floats:
        """Return the probability that each of `tokens` reports each unit."""
        affinity = np.zeros((len(tokens.form), self.unit_count))
        cells = pairs.token * self.unit_count + self.unit[pairs.word]
        strength = pairs.similarity * np.where(pairs.is_opposite, _OPPOSITE_AFFINITY, 1)
        np.maximum.at(affinity.ravel(), cells, strength)
        affinity *= self.length_penalty
        lift = affinity / (affinity.mean(axis=1, keepdims=True) + 1 / self.unit_count)
        exponent = EMISSION_EXPONENT * self.form_weight[tokens.form, None]
        emission = 1 + lift / BACKGROUND_LIKELIHOOD
        np.power(emission, exponent, out=emission, where=lift > 0)
        return compute_posteriors(emission, STAY_PROBABILITIES[tokens.boundary])

    def _find_contradicted_words(
        self, pairs: _Pairs, is_key: NDArray[np.bool_], posterior: Floats
    ) -> NDArray[np.bool_]:
        """Return whether each word of the text is in a sentence that the protocol contradicts.

        That requires a significant match between a negated word and a word of an affirmative
        clause, and no comparable match of the same word with equal polarity.
        """
        unit = self.unit[pairs.word]
        support = is_key * pairs.similarity * posterior[pairs.token, unit]
        agreeing = self._compute_word_maxima(pairs.word, support * ~pairs.is_opposite)
        # The alignment may leave a unit at the negator, so the preceding words count for it too.
        chosen = is_key & pairs.is_opposite & (pairs.similarity >= _SYNONYM_SIMILARITY)
        window = np.maximum(pairs.token[chosen, None] - np.arange(_NEGATION_WINDOW), 0)
        alignment = posterior[window, unit[chosen, None]].max(axis=1)
        opposing = self._compute_word_maxima(
            pairs.word[chosen], pairs.similarity[chosen] * alignment
        )
        strongest = _compute_group_maxima(
            self.unit, np.maximum(opposing, agreeing), self.unit_count
        )
        is_conflict = (opposing > _SIGNIFICANT_SHARE * strongest[self.unit]) & (
            agreeing < _SIGNIFICANT_SHARE * opposing
        )
        return np.isin(self.sentence, self.sentence[is_conflict])

    def _find_evidence(
        self, tokens: Tokens, pairs: _Pairs, support: Floats, best_unit: Ints
    ) -> tuple[Ints, Ints]:
        """Return the offsets of the words around each unit's strongest match that report it.

        These are its significant matches, and the content words whose `best_unit` it is. They lie
        in as many sentences on each side as the unit has further sentences.
        """
        unit, count = self.unit[pairs.word], self.unit_count
        value = support * self.weight[pairs.word]
        strongest = _compute_group_maxima(unit, value, count)
        anchor = _compute_group_maxima(
            unit, pairs.token * (value == strongest[unit]), count
        ).astype(int)
        is_significant = (
            support > _SIGNIFICANT_SHARE * _compute_group_maxima(unit, support, count)[unit]
        )
        content = np.flatnonzero(self.is_content_form[tokens.form])
        token = np.r_[pairs.token[is_significant], content, anchor[strongest > 0]]
        unit = np.r_[unit[is_significant], best_unit[content], np.flatnonzero(strongest)]
        sentence = np.cumsum(tokens.boundary == SENTENCE_BOUNDARY)
        is_evidence = (
            (strongest[unit] > 0)
            & (np.abs(token - anchor[unit]) <= self.lengths[unit] + _EVIDENCE_MARGIN)
            & (np.abs(sentence[token] - sentence[anchor[unit]]) < self.sentence_counts[unit])
        )
        unit, token = unit[is_evidence], token[is_evidence]
        end = _compute_group_maxima(unit, tokens.end[token], count).astype(np.int64)
        start = end.copy()
        np.minimum.at(start, unit, tokens.start[token])
        return start, end

    def _sum_by_unit(self, values: Floats | NDArray[np.bool_]) -> Floats:
        return np.bincount(self.unit, values, self.unit_count).astype(float)

    def _compute_word_maxima(self, words: Ints, values: Floats) -> Floats:
        return _compute_group_maxima(words, values, len(self.unit))


def _compute_group_maxima(groups: Ints, values: Floats | Ints, group_count: int) -> Floats:
    """Return the maximum of the non-negative `values` in each group, or 0 for an empty one."""
    maxima = np.zeros(group_count)
    np.maximum.at(maxima, groups, values.astype(float, copy=False))
    return maxima


@apply_blas_limit()
def _compute_similarities(
    vocabulary: Vocabulary, lemma_ids: Ints, word_forms: Ints, space: Space | None
) -> sparse.csr_array:
    """Return the similarity, from 0 to 1, of each form in `vocabulary` to each of `word_forms`."""
    text_forms, columns = np.unique(word_forms, return_inverse=True)
    vectors = _embed_forms(vocabulary, space)
    # Unrelated words have a cosine near 0 in the default space, but not in every space.
    sample = vectors[text_forms[vocabulary.is_content[text_forms]][:_BLOCK_SIZE]]
    sample = sample[sample.any(axis=1)]
    cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
    baseline = np.clip(np.median(cosines), 0, 0.9) if len(cosines) else 0.0
    low, high = baseline + (1 - baseline) * np.array(COSINE_RANGE)
    blocks = []
    for first in range(0, len(vectors), _BLOCK_SIZE):
        rows = slice(first, first + _BLOCK_SIZE)
        block = np.clip((vectors[rows] @ vectors[text_forms].T - low) / (high - low), 0, 1)
        block[lemma_ids[rows, None] == lemma_ids[text_forms]] = 1
        blocks.append(sparse.csr_array(block))
    return sparse.vstack(blocks, format="csr")[:, columns]


def _embed_forms(vocabulary: Vocabulary, space: Space | None) -> Floats:
    """Return the unit vector halfway between those of each form and its lemma, or zeros."""
    if space is None:
        return np.zeros((len(vocabulary.forms), 1))
    words, indices = np.unique([*vocabulary.forms, *vocabulary.lemmas], return_inverse=True)
    vectors = _normalize_rows(np.asarray(space.embed(words.tolist()), dtype=float))
    form_indices, lemma_indices = np.split(indices, 2)
    return _normalize_rows(vectors[form_indices] + vectors[lemma_indices])


def _normalize_rows(vectors: Floats) -> Floats:
    normalized: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return normalized
