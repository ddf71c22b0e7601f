"""Extraction of the propositions of English verbs and copulas from a dependency tree."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from knownet.text.notation import UNSPECIFIED_ARGUMENT
from knownet.text.parser import lexicon, modality
from knownet.text.parser.pronouns import is_expletive
from knownet.text.parser.roles import (
    find_implied_subjects,
    find_roles,
    find_surface_subjects,
    is_negated,
    is_negative_argument,
    is_passive,
    is_predicate,
    replace_relative_pronoun,
)
from knownet.text.parser.statements import Statement, Wording
from knownet.text.parser.tree import Sentence, Token

type Span = tuple[int, int]

MAX_COMBINATIONS = 24  # of coordinated arguments; beyond it, one proposition lists them all

_PHRASE_LABELS = (
    *("det", "predet", "amod", "compound", "nummod", "poss"),
    *("aux", "auxpass", "neg", "prt", "expl", "preconj"),
)
_LEADING_NEGATION = re.compile(r"^\s*(?:n['’]t|not|never|no)\b")


class Filler(NamedTuple):
    """An argument, as a concept or the index of a statement, and the token that it comes from."""

    value: str | int
    token: Token | None


_UNSPECIFIED = [Filler(UNSPECIFIED_ARGUMENT, None)]


class ClauseExtractor:
    """The statements of one sentence, in which an embedded statement is an index.

    Attributes
    ----------
    predicatives
        The statements of each adjective, adverb or preposition that completes a copula.
    """

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.statements: list[Statement] = []
        self.predicatives: dict[Token, list[int]] = {}
        self._spans: list[Span] = []
        self._clauses: dict[Token, list[int]] = {}
        for token in filter(is_predicate, sentence.tokens):
            self.extract_clause(token)

    def extract_clause(self, verb: Token) -> list[int]:
        """Return the indices of the statements of `verb`, which are added on the first call."""
        if verb not in self._clauses:
            self._clauses[verb] = []  # a relative clause can refer back to this verb
            is_copula = verb.lemma == "be" or verb.lower in ("'s", "'re", "'m")
            self._clauses[verb] = self._add_copula(verb) if is_copula else self._add_verb(verb)
        return self._clauses[verb]

    def resolve_fillers(self, tokens: Sequence[Token]) -> list[Filler]:
        """Return the concepts and embedded statements that `tokens` stand for."""
        fillers = []
        for token in map(replace_relative_pronoun, tokens):
            values: Sequence[str | int] = ()
            if is_predicate(token):
                values = self.extract_clause(token)
            elif token.referents:
                values = [str(noun.concept) for noun in token.referents]
            elif token.pos == "ADJ" and token.dep == "ccomp":  # as in "makes the water warm"
                subjects = self.resolve_fillers(token.get_children("nsubj"))
                values = self._add_predication(_get_word(token), [subjects or _UNSPECIFIED], token)
            elif token.lower in ("nobody", "nothing"):
                values = [UNSPECIFIED_ARGUMENT]
            elif not is_expletive(token) and any(map(str.isalnum, token.form)):
                values = [_get_word(token)]
            fillers += [Filler(value, token) for value in values]
        return fillers

    def resolve_objects(self, preposition: Token) -> list[Filler]:
        """Return the objects of a preposition, which may have two words as "out of" has."""
        objects = [t for t in preposition.get_children("pobj", "pcomp") if t.pos != "ADP"]
        for second_word in () if objects else preposition.get_children("prep", "pcomp"):
            objects += second_word.get_children("pobj")
        return self.resolve_fillers([t for token in objects for t in token.get_conjuncts()])

    def get_span(self, value: str | int, token: Token) -> Span:
        """Return the offsets of the source words of the argument `value` from `token`."""
        return self._spans[value] if isinstance(value, int) else _get_phrase_span(token)

    def add_statement(self, statement: Statement, anchor: Token, spans: Sequence[Span]) -> int:
        """Add `statement` at `anchor`, labelled with the words in `spans`, and return its index."""
        start, end = min(spans)[0], max([span[1] for span in spans])
        predicate = _format_predicate(statement.predicate)
        label = self.sentence.text[start:end]
        self._spans.append((start, end))
        self.statements.append(
            Statement(predicate, statement.arguments, label, anchor.start, *statement[4:])
        )
        return len(self.statements) - 1

    def _add_verb(self, verb: Token) -> list[int]:
        """Add ``VERB(subject, object, recipient, complement)``, without the absent ones."""
        subjects, objects, recipients = find_roles(verb)
        if not find_surface_subjects(verb):
            if is_passive(verb):
                objects = objects or find_implied_subjects(verb)
            else:
                subjects = subjects or find_implied_subjects(verb)
        complements = [
            conjunct
            for child in verb.get_children("ccomp", "xcomp", "acomp", "attr", "oprd")
            if not modality.is_juxtaposed(child) and child not in subjects
            for conjunct in child.get_conjuncts()
        ]
        lemma = verb.concept or verb.lemma.lower()
        slots = [self.resolve_fillers(subjects) or _UNSPECIFIED]
        slots += filter(None, map(self.resolve_fillers, (objects, recipients, complements)))
        if slots == [_UNSPECIFIED]:  # as in "it rains" and "run!"
            slots = [[Filler(lemma, None)]]
        particles = [token.lower for token in verb.get_children("prt") if not token.is_merged]
        return self._add_predication(" ".join([lemma, *particles]), slots, verb)

    def _add_copula(self, verb: Token) -> list[int]:
        """Add statements whose predicate comes from the complement of the copula `verb`."""
        nouns = find_surface_subjects(verb) or find_implied_subjects(verb)
        complements = [t for c in verb.get_children("attr", "acomp") for t in c.get_conjuncts()]
        if verb.has_child("expl"):
            subjects = self.resolve_fillers(complements or nouns)
            return self._add_predication("EXIST", [subjects], verb)
        if not nouns and len(verb.get_children("attr")) == 2:  # a question
            nouns, complements = complements[:1], complements[1:]
        clauses = self.resolve_fillers(
            [t for t in verb.get_children("ccomp", "xcomp") if not modality.is_juxtaposed(t)]
        )
        subjects = self.resolve_fillers(nouns)
        if not subjects:  # as in "it is clear that"
            subjects, clauses = clauses or _UNSPECIFIED, []
        indices = [
            index
            for complement in complements
            if not is_predicate(complement)
            for index in self._add_complement(verb, subjects, complement)
        ]
        if indices:
            return indices
        for preposition in verb.get_children("prep")[-1:]:
            if objects := self.resolve_objects(preposition):
                self.predicatives[preposition] = []
                return self._add_predication(
                    name_preposition(preposition), [subjects, objects], verb
                )
        for adverb in [t for t in verb.get_children("advmod") if t.index > verb.index][-1:]:
            return self._add_complement(verb, subjects, adverb)
        return self._add_predication("BE", [subjects, clauses] if clauses else [subjects], verb)

    def _add_complement(self, verb: Token, subjects: list[Filler], complement: Token) -> list[int]:
        """Add ``ADJECTIVE(subject)``, ``IS-A(subject, noun)``, or ``REF`` for a definite noun."""
        if complement.pos in ("ADJ", "ADV", "VERB") and not complement.has_child("det"):
            clauses = self.resolve_fillers(complement.get_children("ccomp", "xcomp"))
            slots = [subjects, clauses] if clauses else [subjects]
            indices = self._add_predication(_get_word(complement), slots, verb, complement)
            self.predicatives[complement] = indices
            return indices
        noun = complement
        if complement.lemma in lexicon.CLASSIFIER_NOUNS:  # as in "a kind of fish"
            for preposition in complement.get_children("prep"):
                if preposition.lower == "of" and preposition.has_child("pobj"):
                    noun, self.predicatives[preposition] = preposition.get_children("pobj")[0], []
        is_definite = noun.is_name or any(child.lower == "the" for child in noun.children)
        slots = [subjects, self.resolve_fillers([noun]) or _UNSPECIFIED]
        return self._add_predication("REF" if is_definite else "IS-A", slots, verb, complement)

    def _add_predication(
        self,
        predicate: str,
        slots: Sequence[list[Filler]],
        verb: Token,
        complement: Token | None = None,
    ) -> list[int]:
        """Add a statement for each combination of the coordinated fillers of `slots`."""
        is_list = math.prod(map(len, slots)) > MAX_COMBINATIONS
        is_verb_negated = is_negated(verb) and not (complement and _follows_but(complement))
        is_clause_asserted = modality.is_asserted(verb, self.sentence)
        indices = []
        for fillers in [tuple(chain(*slots))] if is_list else product(*slots):
            values, tokens = tuple(f.value for f in fillers), [f.token for f in fillers]
            if set(values) == {UNSPECIFIED_ARGUMENT}:
                continue
            arguments = list(filter(None, [*tokens, complement]))
            is_denied = is_verb_negated or any(map(is_negative_argument, arguments))
            is_open_choice = not is_denied and any(map(modality.is_disjunct, arguments))
            spans = self._collect_spans(verb, arguments, values)
            statement = Statement(predicate, values, is_negated=is_denied)
            if is_clause_asserted and not is_open_choice:
                statement = statement._replace(
                    is_asserted=True,
                    is_generic=not is_passive(verb) and modality.is_generic(verb, tokens[0]),
                    is_past=modality.is_past(verb),
                    qualifiers=modality.collect_qualifiers(verb, tokens, complement),
                    wording=self._build_wording(verb, fillers[0], max(end for _, end in spans)),
                )
            indices.append(self.add_statement(statement, verb, spans))
        return indices

    def _collect_spans(
        self, verb: Token, arguments: Sequence[Token], values: Sequence[str | int]
    ) -> list[Span]:
        """Return the spans of a clause, without a subject that it shares with an earlier one."""
        tokens = [verb, *verb.get_children("nsubj", "nsubjpass")]
        tokens += [t for t in arguments if t.index > verb.index or t.head is verb]
        if verb.dep in ("acl", "relcl") and verb.head:
            tokens.append(verb.head)
        embedded_spans = [self._spans[value] for value in values if isinstance(value, int)]
        return [*map(_get_phrase_span, tokens), *embedded_spans]

    def _build_wording(self, verb: Token, subject: Filler, end: int) -> Wording | None:
        if subject.token is None:
            return None
        text, noun = self.sentence.text, next(iter(subject.token.referents), subject.token)
        is_plural = noun.tag in ("NNS", "NNPS") or (verb.tag == "VBP" and noun.pos != "PRON")
        if subject.token.referents:
            subject_words = str(subject.value) if noun.is_name else f"the {noun.lower}"
        else:
            subject_words = text[slice(*_get_phrase_span(noun))]
        complement_words = _LEADING_NEGATION.sub("", text[verb.end : end]).strip()
        return Wording(subject_words, is_plural, verb.concept or verb.lemma, complement_words)


def name_preposition(preposition: Token) -> str:
    """Return the words of `preposition`, such as "out of", with "because" for any cause."""
    words = [preposition]
    words += [t for t in preposition.children if t.lower in ("such", "instead", "because")]
    if any(word.lower in ("because", "due") for word in words):
        return "because"
    if not preposition.has_child("pobj"):
        words += [t for t in preposition.get_children("prep", "pcomp") if t.pos == "ADP"][:1]
    return " ".join(word.lower for word in sorted(words, key=lambda word: word.index))


@lru_cache(maxsize=50_000)
def _format_predicate(words: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", words)).upper() or "MOD"


def _get_word(token: Token) -> str:
    """Return the node key of the expression that contains `token`, or else its form."""
    while token.is_merged and token.head:
        token = token.head
    return token.concept or lexicon.PRONOUN_ARGUMENTS.get(token.lower, token.lower)


def _get_phrase_span(token: Token) -> Span:
    """Return the offsets of `token` with its determiners, auxiliaries and adjacent modifiers."""
    start, end = token.span
    for child in token.children:
        if child.dep in _PHRASE_LABELS:
            for part in (child, *child.get_children("det", "neg")):
                start, end = min(start, part.span[0]), max(end, part.span[1])
    return start, end


def _follows_but(complement: Token) -> bool:
    """Return whether `complement` is the second part of "not a fish but a mammal"."""
    head = complement.head if complement.dep == "conj" else None
    return head is not None and any(t.lower == "but" for t in head.get_children("cc"))
