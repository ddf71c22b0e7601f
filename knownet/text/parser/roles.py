"""The subjects, objects and polarity of English predicates in a dependency tree."""

from typing import NamedTuple

from knownet.text.parser import lexicon
from knownet.text.parser.pronouns import is_expletive
from knownet.text.parser.tree import Token

SUBJECT_LABELS = ("nsubj", "nsubjpass", "csubj", "csubjpass")

_MODIFIER_LABELS = ("aux", "auxpass", "amod", "compound", "prep", "agent", "mark", "nmod")
_NOMINAL_POS = ("NOUN", "PROPN", "PRON", "NUM")
_TIME_AND_MANNER_NOUNS = frozenset({"time", "day", "year", "moment", "way", "reason", "place"})


class Roles(NamedTuple):
    """The arguments of a verb in the active voice. Each list holds coordinated alternatives."""

    subjects: list[Token]
    objects: list[Token]
    recipients: list[Token]


def is_predicate(token: Token) -> bool:
    """Return whether `token` is a verb that heads a clause."""
    return (
        token.pos in ("VERB", "AUX")
        and token.dep not in _MODIFIER_LABELS
        and not token.is_merged
        and (bool(token.children) or token.dep not in ("nsubj", "csubj", "dobj", "pobj"))
        and (token.form.isalpha() or token.pos == "AUX" or token.concept is not None)
    )


def is_passive(verb: Token) -> bool:
    """Return whether `verb` is a passive participle, with or without an auxiliary."""
    if verb.has_child("auxpass", "nsubjpass", "csubjpass", "agent"):
        return True
    if verb.tag != "VBN" or verb.has_child("aux", "nsubj", "dobj"):
        return False
    if verb.dep == "conj" and verb.head:
        return is_passive(verb.head)
    return verb.dep in ("acl", "advcl")


def find_roles(verb: Token) -> Roles:
    """Return the arguments of `verb`, with shared ones added and relative pronouns replaced."""
    subjects = find_surface_subjects(verb)
    objects = _expand_arguments(verb.get_children("dobj") or _find_shared_objects(verb))
    recipients = _expand_arguments([t for t in verb.get_children("dative") if t.pos != "ADP"])
    if verb.has_child("expl"):
        return Roles(subjects or _expand_arguments(verb.get_children("attr")), [], [])
    if verb.lemma in lexicon.ADDRESSING_VERBS and not recipients and not is_passive(verb):
        recipients = [t for t in objects if _is_addressee(t, verb)]
        objects = [t for t in objects if t not in recipients]
    elif verb.lemma in lexicon.CAUSATIVE_VERBS and not objects:
        small_clauses = filter(_is_small_clause, verb.get_children("ccomp"))
        objects = _expand_arguments([t for c in small_clauses for t in c.get_children("nsubj")])
    if is_passive(verb):
        agents = [noun for by in verb.get_children("agent") for noun in by.get_children("pobj")]
        if objects:  # as in "she was given a book"
            return Roles(_expand_arguments(agents), objects, subjects)
        return Roles(_expand_arguments(agents), subjects, recipients)
    if not objects and verb.head and _has_object_gap(verb):
        objects = [verb.head]
    return Roles(subjects, objects, recipients)


def find_surface_subjects(verb: Token) -> list[Token]:
    """Return the grammatical subjects of `verb`, which may stand in another clause."""
    if subjects := verb.get_children(*SUBJECT_LABELS):
        return [] if is_expletive(subjects[-1]) else _expand_arguments(subjects[-1:])
    head = verb.head
    if head is None:
        return []
    if verb.dep == "conj":
        return find_surface_subjects(head)
    if verb.dep in ("acl", "relcl"):
        return [] if _is_infinitive(verb) else [head]
    if verb.dep == "xcomp":
        if head.pos == "ADJ" and head.head:
            return [s for s in find_surface_subjects(head.head) if s.lower != "it"]
        if head.lemma == "be":
            return []
        controllers = (
            head.get_children("dobj")
            if head.lemma not in ("promise", "use", "spend", "take")
            else []
        )
        return _expand_arguments(controllers) or find_surface_subjects(head)
    return []


def find_implied_subjects(verb: Token) -> list[Token]:
    """Return the subject of the main clause for an adjunct such as "by swimming"."""
    head = None if verb.has_child(*SUBJECT_LABELS) else verb
    while head and head.dep == "conj":
        head = head.head
    if head and head.dep == "pcomp":
        head = head.head
    if head and head.dep in ("advcl", "prep") and head.head and is_predicate(head.head):
        return find_surface_subjects(head.head)
    return []


def is_negated(token: Token) -> bool:
    """Return whether "not", "never" or "nor" negates `token`, directly or by coordination."""
    for child in token.children:
        if child.dep == "neg" or (child.lower in ("neither", "nor") and child.index < token.index):
            siblings = (*token.children, *child.children)
            if not any(
                t.lower in lexicon.FOCUS_ADVERBS and t.index == child.index + 1 for t in siblings
            ):
                return True
        elif child.lower == "longer" and any(t.lower == "no" for t in child.children):
            return True
    head = token.head
    if token.dep != "conj" or head is None:
        return False
    coordinators = {child.lower for child in head.get_children("cc")}
    shares_auxiliary = token.tag in ("VB", "VBN", "VBG") and not token.has_child(
        "aux", "auxpass", *SUBJECT_LABELS
    )
    return "nor" in coordinators or (
        shares_auxiliary and "but" not in coordinators and is_negated(head)
    )


def is_negative_argument(token: Token) -> bool:
    """Return whether `token` negates its clause, as "no whale", "nobody" and "not a fish" do."""
    if token.lower in lexicon.NEGATIVE_WORDS:
        return True
    if any(t.lower in lexicon.NEGATIVE_WORDS for t in token.get_children("det", "preconj")):
        return True
    is_quantified = any(t.lower in ("all", "every") for t in token.get_children("det", "predet"))
    return not is_quantified and not is_predicate(token) and is_negated(token)


def replace_relative_pronoun(token: Token) -> Token:
    """Return the noun that the relative pronoun `token` stands for, or else `token`."""
    if token.lower in lexicon.RELATIVE_PRONOUNS or token.lower == "whose":
        clause = token.head
        while clause and clause.dep in ("prep", "pobj", "xcomp", "conj", "agent", "nsubj", "dobj"):
            clause = clause.head
        if clause and clause.dep == "relcl" and clause.head and token.index < clause.index:
            return clause.head
    return token


def _expand_arguments(tokens: list[Token]) -> list[Token]:
    return [
        conjunct
        for token in map(replace_relative_pronoun, tokens)
        for conjunct in (token.get_conjuncts() if token in tokens else [token])
        if is_predicate(conjunct) == is_predicate(token) and conjunct.pos not in ("PUNCT", "X")
    ]


def _find_shared_objects(verb: Token) -> list[Token]:
    """Return the object of the next verb in a coordination such as "catch and eat fish"."""
    for conjunct in verb.get_children("conj"):
        if (
            conjunct.index == verb.index + 2
            and conjunct.tag == verb.tag
            and verb.lemma not in ("go", "come")
        ):
            return conjunct.get_children("dobj")
    return []


def _is_addressee(noun: Token, verb: Token) -> bool:
    is_person = noun.is_name or noun.lower in ("me", "us", "you", "him", "her", "them")
    return is_person or verb.has_child("ccomp", "xcomp")


def _is_small_clause(head: Token) -> bool:
    return head.tag not in ("VBD", "VBZ", "VBP") and not head.has_child("aux", "auxpass", "mark")


def _is_infinitive(verb: Token) -> bool:
    return any(child.tag == "TO" for child in verb.children)


def _has_object_gap(verb: Token) -> bool:
    """Return whether `verb` is in a relative clause such as "the fish he caught"."""
    return (
        verb.dep == "relcl"
        and verb.lemma != "be"
        and verb.head is not None
        and verb.head.pos in _NOMINAL_POS
        and verb.head.lemma not in _TIME_AND_MANNER_NOUNS
        and verb.has_child("nsubj")
        and not verb.has_child("xcomp", "ccomp", "acomp")
        and not any(
            t.tag.startswith("W") or (t.dep == "prep" and not t.children)
            for t in verb.get_subtree()
        )
    )
