"""English wording for propositions, from their source words or else their notation.

The rules cover the usual forms of Kintsch's notation. They add no articles and know few
irregular verbs, so a table's ``label`` column gives better sentences.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from knownet.text import english
from knownet.text.propositions import Propositions

_TOKEN = re.compile(r"[()\[\],;]|[^()\[\],;]+")
_MAX_DEPTH = 3  # of embedding; a deeper proposition is abbreviated to its predicate
_MAX_ARGUMENTS = 6
_MAX_NESTING = 50  # of brackets, which bounds the recursion of the parser
_NEGATIONS = {"neg", "not", "negate"}
_CONNECTIVES = {"because", "and", "but", "or", "so", "if", "when", "while", "although", "unless"}
_PREPOSITIONS = english.PREPOSITIONS | {"of", "between", "before", "after"}
_COPULAS = {
    **dict.fromkeys(["is a", "isa", "is an"], "a kind of"),
    **dict.fromkeys(["is", "be", "are", "ref", "equal", "equiv", "mod", "att", "quality"], ""),
    **dict.fromkeys(["loc", "location"], "in"),
    **{"time": "at", "part": "part of", "part of": "part of"},
}
_VERBS = {"poss": "have", "has": "have"}
_MODALS = {"can", "could", "may", "might", "must", "should", "will", "would"}
_PARTICIPLE = re.compile(r"\w*[^e]ed|made|built|known|given|taken|seen|found|held|kept|done|born")
_ADJECTIVE = re.compile(r"\w{2,}(?:ous|ful|less|able|ible|ical|ish)|\w{3,}er than")


class Term(NamedTuple):
    """A predicate with its arguments. A concept or an id has no arguments."""

    name: str
    arguments: tuple[Term, ...] = ()


def word_propositions(text: Propositions) -> list[str]:
    """Return each proposition's ``label``, else the sentence that it alone has, else its notation.

    Examples
    --------
    >>> rows = [("T1", 1, "MELT(sun, ice)"), ("T2", 1, "NEG-IS-A(ice, rock)")]
    >>> word_propositions(Propositions.from_rows([*rows, ("T3", 1, "BECAUSE(T1, T2)")]))[1:]
    ['Ice is not a kind of rock', 'Sun melts ice because ice is not a kind of rock']
    """
    wordings = [unit.cells["label"] for unit in text.units]
    for cycle in text.cycles:
        stated = [i for i in cycle if text.units[i].kind == "T"]
        if len(stated) == 1 and not wordings[stated[0]]:
            wordings[stated[0]] = text.units[stated[0]].cells["sentence"].rstrip(".")
    if not all(wordings):
        terms = {unit.id.casefold(): parse_term(unit.cells["proposition"]) for unit in text.units}
        wordings = [
            wording or _render_clause(parse_term(unit.cells["proposition"]), terms, 0)
            for wording, unit in zip(wordings, text.units, strict=True)
        ]
    return [wording[:1].upper() + wording[1:] for wording in wordings]


def parse_term(notation: str) -> Term:
    """Parse notation that `parse_arguments` has validated, keeping the predicates."""
    notation = notation.strip().rstrip(" .;,")
    if notation[0] in "([" and not re.search("[,;]", notation):
        notation = re.sub(r"(?<=[^\s(\[])\s+(?=[^\s)\]])", ",", notation)
    stack: list[list[Term]] = [[]]  # each open bracket's predicate and arguments
    follows_name = False
    for token in filter(None, map(str.strip, _TOKEN.findall(notation))):
        if token in "([":
            stack.append([stack[-1].pop()] if follows_name else [])
        elif token in ")]":
            predicate, *arguments = stack.pop() or [Term("")]
            is_too_deep = len(stack) > _MAX_NESTING
            stack[-1].append(Term(predicate.name, () if is_too_deep else tuple(arguments)))
        elif token not in ",;":
            stack[-1].append(Term(" ".join(token.split())))
        follows_name = token not in "()[],;"
    return stack[0][0]


def _split_predicate(term: Term) -> tuple[str, bool]:
    """Return the predicate in lower-case words without negation, and whether it was negated."""
    words = re.split(r"[-_\s]+", term.name.lower())
    positive_words = [word for word in words if word not in _NEGATIONS]
    return " ".join(positive_words), len(positive_words) < len(words)


def _resolve_term(term: Term, terms: Mapping[str, Term]) -> Term:
    return term if term.arguments else terms.get(term.name.casefold(), term)


def _is_noun_phrase(term: Term, terms: Mapping[str, Term], depth: int) -> bool:
    """Return whether `term` is a concept, possibly modified, rather than a statement."""
    term = _resolve_term(term, terms)
    if not term.arguments or depth >= _MAX_DEPTH:
        return True
    is_modifier = _split_predicate(term)[0] in {*_PREPOSITIONS, "ref", "mod"}
    return is_modifier and _is_noun_phrase(term.arguments[0], terms, depth + 1)


def _render_argument(term: Term, terms: Mapping[str, Term], depth: int) -> str:
    """Return `term` as a noun phrase, or as a clause that starts with "that"."""
    term = _resolve_term(term, terms)
    if not term.arguments:
        return term.name.strip("'\"").replace("_", " ")
    predicate, is_negated = _split_predicate(term)
    if depth >= _MAX_DEPTH:
        return f"“{'not ' * is_negated}{predicate} …”"
    if not _is_noun_phrase(term, terms, depth):
        return f"that {_render_clause(term, terms, depth)}"
    head, *rest = (_render_argument(a, terms, depth + 1) for a in term.arguments[:_MAX_ARGUMENTS])
    modifier = "not " * is_negated + " and ".join(rest)
    if predicate in ("ref", "mod"):
        return f"{modifier} {head}" if predicate == "mod" else f"{head} ({modifier})"
    return f"{head} {'not ' * is_negated}{predicate} {' and '.join(rest)}".strip()


def _render_clause(term: Term, terms: Mapping[str, Term], depth: int, negate: bool = False) -> str:
    """Return `term` as a statement, without capital or full stop."""
    term = _resolve_term(term, terms)
    if not term.arguments or depth >= _MAX_DEPTH:
        return "not " * negate + _render_argument(term, terms, depth)
    predicate, is_negated = _split_predicate(term)
    is_negated ^= negate
    first, *others = arguments = term.arguments[:_MAX_ARGUMENTS]
    negation = "not " * is_negated
    if not predicate and not others:
        return _render_clause(first, terms, depth + 1, is_negated)
    if predicate in _CONNECTIVES and others:
        clauses = [_render_clause(argument, terms, depth + 1) for argument in arguments]
        if predicate == "if":
            return f"{negation}if {clauses[0]}, then {' and '.join(clauses[1:])}"
        is_noun = not _resolve_term(others[0], terms).arguments
        connective = "because of" if predicate == "because" and is_noun else predicate
        return f" {negation}{connective} ".join(clauses)

    subject, *objects = (_render_argument(argument, terms, depth + 1) for argument in arguments)
    if not _is_noun_phrase(first, terms, depth + 1):
        if predicate in _PREPOSITIONS or not objects:
            complement = " and ".join(objects).removeprefix("that ")
            return f"{subject.removeprefix('that ')} {negation}{predicate} {complement}".strip()
        subject = f"the fact {subject}"
    if predicate == "of":
        return f"there is {'no ' * is_negated}{subject} of {' and '.join(objects)}"
    if predicate in _PREPOSITIONS:
        return f"{subject} is {negation}{predicate} {' and '.join(objects)}".strip()
    if not objects and predicate not in _COPULAS and not _ADJECTIVE.fullmatch(predicate):
        return f"{subject}: {negation}{predicate}"  # It may be a verb, an adjective or a noun.
    further_objects = f"({', '.join(objects[1:])})" if objects[1:] else ""
    parts = [subject, _conjugate_predicate(predicate, is_negated), *objects[:1], further_objects]
    return " ".join(" ".join(parts).split())


def _conjugate_predicate(predicate: str, is_negated: bool) -> str:
    """Return `predicate` in the third person singular of the present tense."""
    negation = "not " * is_negated
    verb, _, particles = _VERBS.get(predicate, predicate).partition(" ")
    if predicate in _COPULAS or verb in ("is", "be", "are"):
        return f"is {negation}{_COPULAS.get(predicate, particles)}"
    if _ADJECTIVE.fullmatch(predicate) or (particles and _PARTICIPLE.fullmatch(verb)):
        return f"is {negation}{predicate}"
    if verb in _MODALS:
        return f"{verb} {negation}{particles}"
    is_inflected = _PARTICIPLE.fullmatch(verb) or re.search(r"[^su]s$", verb)
    if is_inflected:
        return f"{'never ' * is_negated}{predicate}"
    if is_negated:
        return f"does not {verb} {particles}"
    if verb == "have":
        return f"has {particles}"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return f"{stem}{'es' if re.search(r'(?:s|x|z|ch|sh|[^o]o)$', stem) else 's'} {particles}"
