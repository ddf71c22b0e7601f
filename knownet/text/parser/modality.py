"""What an English clause claims, which decides whether it is a premise or can be contradicted."""

from collections.abc import Iterator, Sequence

from knownet.text.parser import lexicon
from knownet.text.parser.roles import SUBJECT_LABELS, is_negated, is_predicate
from knownet.text.parser.statements import PREDICATE_INDEX
from knownet.text.parser.tree import Sentence, Token

_RESTRICTIVE_LABELS = ("amod", "compound", "nmod", "nummod", "poss", "prep", "acl", "relcl")
_ADJUNCT_LABELS = ("prep", "advmod", "npadvmod", "advcl", "dative")
_GENERIC_DETERMINERS = frozenset({"a", "an", "all", "every", "each", "any", "no"})


def is_asserted(verb: Token, sentence: Sentence) -> bool:
    """Return whether the clause of `verb` is claimed, and not asked, supposed or reported."""
    if sentence.text.rstrip("\"'”’)").endswith("?"):
        return False
    token: Token | None = verb
    while token is not None:
        if _is_hedged(token) or (is_predicate(token) and not _is_entailed(token)):
            return False
        if token.dep == "relcl":
            return _is_parenthetical(token)
        is_independent = token.dep in ("conj", "advcl") and token.has_child(*SUBJECT_LABELS)
        if is_independent and token.head is not None and token.head.head is None:
            return True
        token = token.head
    return True


def is_generic(verb: Token, subject: Token | None) -> bool:
    """Return whether a clause is in the simple present and about every member of a kind."""
    if subject is None or not subject.concept:
        return False
    finite = _get_finite_verb(verb)
    is_present = finite.tag in ("VBZ", "VBP") or finite.lower in ("can", "ca")
    determiners = {token.lower for token in subject.get_children("det")}
    return is_present and verb.tag != "VBG" and determiners <= _GENERIC_DETERMINERS


def is_past(verb: Token) -> bool:
    """Return whether the clause of `verb` is in a past tense."""
    finite = _get_finite_verb(verb)
    return finite.tag == "VBD" or finite.lower == "could"


def is_disjunct(token: Token) -> bool:
    """Return whether `token` is one of several alternatives that "or" joins."""
    while token.dep == "conj" and token.head:
        token = token.head
    return any(t.lower == "or" for c in token.get_conjuncts() for t in c.get_children("cc"))


def is_juxtaposed(clause: Token) -> bool:
    """Return whether `clause` is a main clause that the parser labels as a complement."""
    head = clause.head
    return (
        clause.dep == "ccomp"
        and head is not None
        and clause.index < head.index
        and head.lemma not in lexicon.REPORTING_VERBS
    )


def collect_qualifiers(
    verb: Token | None, arguments: Sequence[Token | None], complement: Token | None
) -> frozenset[tuple[int, str]]:
    """Return the words that restrict a predication, each with the index of its argument."""
    qualifiers = set()
    for index, argument in enumerate(arguments):
        if argument is not None and not is_predicate(argument):
            qualifiers |= {(index, word) for word in _iter_restrictions(argument, verb)}
    heads = [verb, complement if complement and complement.pos == "ADJ" else None]
    for head in filter(None, heads):
        for adjunct in head.get_children(*_ADJUNCT_LABELS):
            is_reason = any(
                t.lower in ("because", "since", "although") for t in (adjunct, *adjunct.children)
            )
            is_comment = adjunct.dep != "advcl" and (
                adjunct.index < head.index or adjunct.lower in lexicon.EMPHATIC_ADVERBS
            )
            subtree = adjunct.get_subtree()
            if not is_reason and not is_comment and not any(t in subtree for t in arguments):
                qualifiers |= {(PREDICATE_INDEX, word) for word in _iter_words(subtree)}
    return frozenset(qualifiers)


def _get_finite_verb(verb: Token) -> Token:
    return next(iter(verb.get_children("aux", "auxpass")), verb)


def _iter_restrictions(noun: Token, verb: Token | None) -> Iterator[str]:
    for child in noun.children:
        if (
            child.lower in lexicon.PARTIAL_QUANTIFIERS
            or (child.dep == "neg" and noun.dep in SUBJECT_LABELS)
            or (child.lower in ("all", "every") and child.has_child("neg"))
        ):
            yield "some"
        elif (
            child.dep in _RESTRICTIVE_LABELS and child is not verb and not _is_parenthetical(child)
        ):
            yield from _iter_words(child.get_subtree())


def _iter_words(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.concept or token.pos == "NUM":
            yield (token.concept or token.lower).lower()


def _is_parenthetical(modifier: Token) -> bool:
    """Return whether a comma separates `modifier` from the noun before it."""
    noun = modifier.head
    return noun is not None and any(
        t.form == "," and noun.index < t.index < modifier.index for t in noun.children
    )


def _is_hedged(token: Token) -> bool:
    for child in token.children:
        if child.dep == "aux" and child.lower in lexicon.HEDGING_MODALS:
            return True
        if child.dep == "advmod" and child.lower in lexicon.HEDGING_ADVERBS:
            return True
        clause = child.children if child.dep == "advcl" else [child]
        if any(t.dep == "mark" and t.lower in lexicon.CONDITIONAL_MARKERS for t in clause):
            return True
    return False


def _is_entailed(verb: Token) -> bool:
    """Return whether the clause of `verb` holds if the clause above it does."""
    head = verb.head
    if head is None:
        return verb.has_child("expl", *SUBJECT_LABELS)  # an imperative claims nothing
    if verb.dep == "ccomp" and not is_juxtaposed(verb):
        words = {head.lemma, *(t.lemma for t in head.get_children("acomp"))}
        return not words.isdisjoint(lexicon.FACTIVE_PREDICATES) and not is_negated(head)
    if verb.dep == "advcl":
        return verb.has_child(*SUBJECT_LABELS) and not any(t.tag == "WRB" for t in verb.children)
    return verb.dep in ("ccomp", "relcl", "parataxis") or (
        verb.dep == "conj" and (is_negated(verb) or not is_disjunct(verb))
    )
