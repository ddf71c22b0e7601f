"""Two-premise inferences and contradictions among statements, found through hash indices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from knownet.errors import LimitError
from knownet.text.notation import UNSPECIFIED_ARGUMENT
from knownet.text.parser.statements import Statement

MAX_INFERENCES = 20_000

_MAX_VARIANTS = 64  # differently qualified forms of one claim, which bounds the search
_CLASS_PREDICATES = ("IS-A", "REF")
_UNRESOLVED_PRONOUNS = frozenset({"he", "she", "it", "they", "this", "that", "these", "those"})

type _Content = tuple[str, tuple[str | int, ...]]


class Inference(NamedTuple):
    """A conclusion, and the indices of its premises from the text and from the beliefs."""

    conclusion: Statement
    text_premise: int
    belief_premise: int


def derive_inferences(statements: Sequence[Statement], text_count: int) -> list[Inference]:
    """Return the syllogisms that join one of the first `text_count` statements with a later one.

    From ``IS-A(a, b)`` and a claim about every b follows that claim about a. Each conclusion is
    derived once, and not if the text or the beliefs have stated it by then.
    """
    beliefs_by_class: dict[str, list[int]] = defaultdict(list)
    beliefs_by_subject: dict[str, list[tuple[int, Statement]]] = defaultdict(list)
    for k in range(text_count, len(statements)):
        if class_name := _get_class(statements[k]):
            beliefs_by_class[class_name].append(k)
        for subject, rule in _iter_rules(statements[k]):
            beliefs_by_subject[subject].append((k, rule))

    known = {_get_claim(s) for s in statements[text_count:] if s.is_asserted}
    used_premises, inferences = set(), []
    for t, statement in enumerate(statements[:text_count]):
        claim = _get_claim(statement)
        if not statement.is_asserted or (claim, statement.is_generic) in used_premises:
            continue
        known.add(claim)
        used_premises.add((claim, statement.is_generic))
        rules = beliefs_by_subject.get(_get_class(statement), ())
        candidates = [(k, statement, rule) for k, rule in rules] + [
            (k, statements[k], rule)
            for subject, rule in _iter_rules(statement)
            for k in beliefs_by_class.get(subject, ())
        ]
        for k, membership, rule in candidates:
            conclusion = _apply_rule(membership, rule)
            if conclusion and _get_claim(conclusion) not in known:
                known.add(_get_claim(conclusion))
                inferences.append(Inference(conclusion._replace(cycle=statement.cycle), t, k))
        if len(inferences) > MAX_INFERENCES:
            raise LimitError(
                f"the text and the beliefs give over {MAX_INFERENCES:,} inferences, which is the "
                "limit; use fewer beliefs or split the text"
            )
    return inferences


def find_contradictions(statements: Sequence[Statement]) -> list[tuple[int, int]]:
    """Return index pairs of asserted statements that differ only in polarity, earlier first.

    Of identical statements in the text, the latest one so far is paired.
    """
    latest: dict[tuple[_Content, bool], dict[object, int]] = defaultdict(dict)
    pairs = []
    for j, statement in enumerate(statements):
        if not statement.is_asserted or statement.arguments[0] in _UNRESOLVED_PRONOUNS:
            continue
        content = _get_content(statement)
        for i in latest.get((content, not statement.is_negated), {}).values():
            if _is_contradiction(statements[i], statement):
                pairs.append((i, j))
        variants = latest[content, statement.is_negated]
        variants[j if statement.kind == "K" else statement.qualifiers] = j
        if len(variants) > _MAX_VARIANTS:
            del variants[next((k for k in variants if isinstance(k, frozenset)), j)]
    return pairs


def _is_contradiction(first: Statement, second: Statement) -> bool:
    """Return whether two statements with equal content and opposite polarity conflict.

    The denial must not be more specific than the claim: "do not fly at night" leaves "fly" open.
    "Some do" agrees with "some do not", and within the text "did" agrees with "does not".
    """
    denial, claim = (first, second) if first.is_negated else (second, first)
    is_change = first.kind == second.kind == "T" and first.is_past != second.is_past
    is_partial = (0, "some") in denial.qualifiers & claim.qualifiers
    return denial.qualifiers <= claim.qualifiers and not is_partial and not is_change


def _get_content(statement: Statement) -> _Content:
    predicate = "IS-A" if statement.predicate in _CLASS_PREDICATES else statement.predicate
    return predicate, tuple(a.casefold() if isinstance(a, str) else a for a in statement.arguments)


def _get_claim(statement: Statement) -> tuple[object, ...]:
    return _get_content(statement), statement.is_negated, statement.qualifiers


def _is_class_statement(statement: Statement) -> bool:
    return (
        statement.is_asserted
        and statement.predicate in _CLASS_PREDICATES
        and len(statement.arguments) == 2
        and all(isinstance(a, str) and a != UNSPECIFIED_ARGUMENT for a in statement.arguments)
    )


def _get_class(statement: Statement) -> str:
    """Return b for an asserted ``IS-A(a, b)``, and an empty string for any other statement."""
    is_membership = _is_class_statement(statement) and not statement.is_negated
    return str(statement.arguments[1]).casefold() if is_membership else ""


def _iter_rules(statement: Statement) -> Iterator[tuple[str, Statement]]:
    """Yield the kind that `statement` makes a general claim about, with that claim.

    "No b is a c" is also yielded as "no c is a b".
    """
    subject = statement.arguments[0]
    if not statement.is_asserted or not statement.is_generic or not isinstance(subject, str):
        return
    yield subject.casefold(), statement
    if _is_class_statement(statement) and statement.is_negated and not statement.qualifiers:
        converse = statement._replace(arguments=statement.arguments[::-1], wording=None)
        yield str(converse.arguments[0]).casefold(), converse


def _apply_rule(membership: Statement, rule: Statement) -> Statement | None:
    """Return `rule` about the subject of `membership`, or None if it does not follow."""
    required = {word for index, word in rule.qualifiers if index == 0}
    available = {word for index, word in membership.qualifiers if index == 1}
    subject = str(membership.arguments[0])
    is_circular = subject.casefold() in _get_content(rule)[1]
    if "some" in required or not required <= available or is_circular:
        return None
    qualifiers = {(i, word) for i, word in rule.qualifiers if i != 0}
    qualifiers |= {(i, word) for i, word in membership.qualifiers if i <= 0}
    conclusion = rule._replace(
        arguments=(subject, *rule.arguments[1:]), qualifiers=frozenset(qualifiers), kind="INF"
    )
    return conclusion._replace(label=_describe_conclusion(membership, rule))


def _describe_conclusion(membership: Statement, rule: Statement) -> str:
    """Return an English sentence with the subject of `membership` and the claim of `rule`."""
    wording, claim = membership.wording, rule.wording
    subject = wording.subject if wording else str(membership.arguments[0])
    is_plural = wording is not None and wording.is_plural
    verb, complement = (claim.verb, claim.complement) if claim else ("be", "")
    if _is_class_statement(rule) and (claim is None or claim.is_plural != is_plural):
        noun = str(rule.arguments[1])
        article = "a kind of" if is_plural else "an" if noun[0].lower() in "aeiou" else "a"
        complement = f"{article} {noun}"
    if verb == "be":
        verb = ("are" if is_plural else "is") + " not" * rule.is_negated
    elif rule.is_negated:
        verb = f"{'do' if is_plural else 'does'} not {verb}"
    elif not is_plural:
        verb = _inflect_singular(verb)
    return f"{subject[0].upper()}{subject[1:]} {verb} {complement}".strip()


def _inflect_singular(verb: str) -> str:
    if verb == "have":
        return "has"
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")
