"""Repair of short English sentences whose verb the pipeline takes for a noun.

A tagger reads "Ice floats." as a noun phrase, but an adverb before the verb removes the ambiguity.
This applies only to input that is known to consist of sentences, such as beliefs.
"""

from collections.abc import Sequence

from knownet.io.files import PathLike
from knownet.text.parser.roles import SUBJECT_LABELS, is_predicate
from knownet.text.parser.tree import Sentence, Token, iter_sentences

#: A stop word, so it adds neither a node nor a proposition.
CUE_ADVERB = "really"

_MAX_SUBJECT_WORDS = 4


def insert_verb_cues(texts: Sequence[str], parser: PathLike) -> list[str]:
    """Return `texts`, with `CUE_ADVERB` before the verb of each that has no clause without it."""
    parsed_indices = {s.paragraph for s in iter_sentences(texts, parser) if _find_main_verb(s)}
    candidates = [
        (index, " ".join([*words[:length], CUE_ADVERB, *words[length:]]))
        for index, words in enumerate(map(str.split, texts))
        if index not in parsed_indices
        for length in range(1, min(len(words), _MAX_SUBJECT_WORDS + 1))
    ]
    best: dict[int, tuple[bool, str]] = {}
    for sentence in iter_sentences([text for _, text in candidates], parser):
        verb = _find_main_verb(sentence)
        if verb and verb.index and sentence.tokens[verb.index - 1].lower == CUE_ADVERB:
            index, text = candidates[sentence.paragraph]
            is_plural = verb.get_children(*SUBJECT_LABELS)[0].lower.endswith("s")
            agrees = is_plural != verb.lower.endswith("s")
            if index not in best or agrees > best[index][0]:
                best[index] = agrees, text
    return [best[index][1] if index in best else text for index, text in enumerate(texts)]


def _find_main_verb(sentence: Sentence) -> Token | None:
    roots = (token for token in sentence.tokens if token.head is None and is_predicate(token))
    return next((root for root in roots if root.has_child("expl", *SUBJECT_LABELS)), None)
