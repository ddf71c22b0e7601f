"""Clause segmentation of a dependency tree. Each token belongs to its nearest clause head."""

import re
from itertools import pairwise

from knownet.text.parser import lexicon
from knownet.text.parser.tree import Sentence, Token

# The labels are those of spaCy's English pipelines and of Universal Dependencies.
_COMPLEMENT_LABELS = ("attr", "acomp", "prep", "xcomp", "ccomp")
_SUBJECT_LABELS = ("nsubj", "nsubjpass", "nsubj:pass", "csubj", "expl")
_COMPLEX_CONJUNCTIONS = {("instead", "of"), ("rather", "than"), ("in", "order"), ("order", "to")}
_OPENING_MARKS = frozenset("([{“‘„«—–")
_PARENTHESIS = re.compile(r"(?<!\w)[(\[][^()\[\]]*[)\]](?:[,–-]? ?\[[^()\[\]]*\])*")


def find_clause_spans(sentence: Sentence) -> list[tuple[int, int]]:
    """Return the start and end offset of each clause, or of each part of an interrupted one."""
    text = sentence.text
    clause_heads = assign_clause_heads(sentence)
    words = [token for token in sentence.tokens if any(map(str.isalnum, token.form))]
    breaks = {offset for match in _PARENTHESIS.finditer(text) for offset in match.span()}
    starts = [0]
    for previous, word in pairwise(words):
        gap = text[previous.end : word.start]
        is_new_clause = clause_heads[previous] is not clause_heads[word] or bool(
            re.search(r"[;—]|: |--| [–-] ", gap)
        )
        if not is_new_clause and gap != " ":
            is_new_clause = not breaks.isdisjoint(range(previous.end, word.start + 1))
        if is_new_clause and (" " in gap or "—" in gap or "[" in gap or "--" in gap):
            starts.append(_find_clause_start(text, previous.end, word.start))
    return [(a, a + len(text[a:b].rstrip())) for a, b in pairwise([*starts, len(text)])]


def assign_clause_heads(sentence: Sentence) -> dict[Token, Token]:
    """Return the head of the clause that each token belongs to."""
    is_head = _is_german_clause_head if sentence.language == "de" else _is_clause_head
    heads: dict[Token, Token] = {}
    for root in (token for token in sentence.tokens if token.head is None):
        for token in root.get_subtree():
            heads[token] = token if token.head is None or is_head(token) else heads[token.head]
    for token, following in reversed(
        list(pairwise(t for t in sentence.tokens if t.pos != "PUNCT"))
    ):
        if _opens_clause(token, following, heads):
            heads[token] = heads[following]
    return heads


def _opens_clause(token: Token, following: Token, heads: dict[Token, Token]) -> bool:
    """Return whether `token` is a conjunction or preposition that goes with the next word."""
    if token.dep in ("prep", "agent") and any(heads[t] is t for t in token.get_children("pcomp")):
        return True
    return token.dep in ("cc", "cd") or (token.lower, following.lower) in _COMPLEX_CONJUNCTIONS


def _find_clause_start(text: str, previous_end: int, word_start: int) -> int:
    """Return the offset between two words at which the marks that open a clause begin."""
    start = word_start
    while start > previous_end and (text[start - 1] in _OPENING_MARKS or text[start - 1] in "\"'"):
        start -= 1
    return start


def _is_clause_head(token: Token) -> bool:
    head = token.head
    if head is None or token.is_merged:
        return False
    if token.dep == "prep":
        return token.lower in lexicon.CLAUSAL_PREPOSITIONS and bool(token.children)
    if token.pos not in ("VERB", "AUX") and not token.has_child("cop"):
        return token.dep == "advcl" and token.has_child("mark")
    match token.dep:
        case "conj":
            is_in_phrase = head.dep in ("amod", "pobj", "dobj", "xcomp")
            is_adjacent = token.index <= head.index + 2  # as in "catch and eat fish"
            return token.has_child(*_SUBJECT_LABELS) or not (is_in_phrase or is_adjacent)
        case "ccomp":
            return _is_reported_or_juxtaposed(token, head)
        case "xcomp":  # an infinitive of purpose
            is_complement = head.pos != "VERB" or head.lemma in lexicon.CATENATIVE_VERBS
            return not is_complement and any(child.tag == "TO" for child in token.children)
        case "pcomp":
            modifies_noun = head.head is not None and head.head.pos == "NOUN"
            return modifies_noun or head.lower in lexicon.ADVERBIAL_PREPOSITIONS
        case "advcl":
            return (
                head.lemma != "be"
                or token.index < head.index
                or head.has_child(*_COMPLEMENT_LABELS)
            )
        case "acl":
            return bool(token.children)
    return token.dep in ("relcl", "acl:relcl", "parataxis")


def _is_reported_or_juxtaposed(verb: Token, head: Token) -> bool:
    """Return whether the complement `verb` is a finite clause, and no free relative or subject."""
    if verb.index < head.index:
        return True
    is_finite = verb.tag in ("VBD", "VBZ", "VBP", "MD") or verb.has_child("aux", "auxpass", "mark")
    first_word = min(verb.get_subtree(), key=lambda token: token.index)
    is_free_relative = first_word.tag in ("WP", "WRB") or first_word.lower == "whether"
    is_finite = is_finite or not verb.tag.startswith("VB")  # a tag set other than English's
    return is_finite and not is_free_relative and head.lemma != "be"


def _is_german_clause_head(token: Token) -> bool:
    """Return whether `token` is a finite verb or an extended infinitive in the TIGER scheme."""
    is_infinitive = token.tag == "VVIZU" or token.has_child("pm")
    return token.tag.endswith(("FIN", "IMP")) or (is_infinitive and len(token.children) > 1)
