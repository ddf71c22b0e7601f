"""Detection of negated clauses from word lists, without a parser."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

_NEGATORS = {
    language: frozenset(words.split())
    for language, words in {
        "en": """not no never cannot nobody nothing none nowhere neither nor noone aint arent cant
            couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt""",
        "de": "nicht nichts nie niemals niemand kein keine keinem keinen keiner keines weder",
        "fr": "ne pas jamais rien aucun aucune ni",
        "es": "no nunca jamás nada nadie ningún ninguna ninguno ni tampoco",
        "it": "non mai niente nulla nessun nessuna nessuno né",
        "nl": "niet geen nooit niets niemand",
        "pt": "não nunca jamais nada ninguém nenhum nenhuma nem",
        "bg": "не няма нямаше никога нищо никой",
        "ca": "no mai ningú tampoc",
        "cs": "ne není nejsou nebyl nebyla nebylo nikdy nic nikdo",
        "da": "ikke aldrig ingen intet",
        "el": "δεν δε μην μη όχι",
        "fi": "ei en et emme ette eivät eikä",
        "he": "לא אין ולא",
        "hu": "nem sem nincs soha",
        "id": "tidak tak bukan belum",
        "nb": "ikke aldri ingen ingenting",
        "pl": "nie nigdy nic nikt",
        "ro": "nu niciodată nimic nimeni",
        "ru": "не нет никогда никто ничего",
        "sk": "nie nebol nebola nebolo nikdy nič nikto",
        "sv": "inte aldrig ingen inget inga",
        "tr": "değil değildi değildir yok yoktu asla",
        "uk": "не немає ніколи ніхто нічого",
    }.items()
}
_CLAUSE_OPENERS = {
    language: frozenset(words.split())
    for language, words in {
        "en": """and but so then because although though while whereas when until unless since
            after before who which where if i he she we they""",
        "de": "und aber sondern denn",
        "fr": "et mais donc car",
        "es": "y pero sino porque",
        "it": "e ma perché",
        "nl": "en maar want",
        "pt": "e mas porque",
    }.items()
}
_NEGATORS_BEFORE_TO = frozenset(
    ["fail", "fails", "failed", "failing", "unable", "refuse", "refuses", "refused", "refusing"]
)
_NEGATORS_BEFORE_THAT = frozenset(["false", "untrue"])
#: Pairs of words in which the first negates nothing.
_IDIOMS = frozenset(
    tuple(idiom.split())
    for idiom in (
        *("not only", "not just", "not until", "not long", "not before"),
        *("no doubt", "no matter", "no sooner", "nothing but"),
    )
)
#: Words that a negated clause may paraphrase, as "did not catch much" does "caught very little".
_WEAK_NEGATORS = frozenset(["hardly", "barely", "scarcely", "rarely", "seldom", "without"])
_WEAK_NEGATORS_AFTER_VERY = frozenset(["little", "few"])
#: The negation of these concerns the writer's memory, not the statement that follows.
_MEMORY_WORDS = frozenset(["remember", "recall", "sure"])
#: Words that pass a negation on to their complement, as in "not true that" or "not able to".
_BRIDGE_WORDS = frozenset(
    ["able", "actually", "believe", "case", "manage", "managed", "think", "true", "way"]
)
_OBJECT_NEGATORS = frozenset(["nothing", "none", "nobody"])
_FIRST_PERSON_DISTANCE = 3  # words between "I" and the negator


class Polarity(IntEnum):
    """The relation of a word to the negation of its clause."""

    AFFIRMATIVE = 0  # the clause has no negator
    UNDETERMINED = 1  # the clause has only a weak negator
    OUTSIDE_SCOPE = 2  # the clause is negated, and the negator is about other words
    COMPLEMENT = 3  # the content word after a negated one, as "dark" in "did not go dark"
    NEGATED = 4


def mark_polarity(
    forms: Sequence[str], boundaries: Sequence[int], is_content: Sequence[bool], language: str
) -> list[Polarity]:
    """Return the polarity of each of the lower-case `forms`.

    A clause starts at a connective, or where `boundaries` is not 0. In English, a negator
    negates the next content word of its clause, or the previous one if none follows. In other
    languages, whose word order differs, it negates the whole clause.

    Examples
    --------
    >>> forms = "ships never sank but rocks fell".split()
    >>> marks = mark_polarity(forms, [0] * 6, [True] * 6, "en")
    >>> marks[0].name, marks[2].name, marks[5].name
    ('OUTSIDE_SCOPE', 'NEGATED', 'AFFIRMATIVE')
    """
    openers = _CLAUSE_OPENERS.get(language, frozenset())
    starts = [
        i
        for i, form in enumerate(forms)
        if not i or boundaries[i] or (form in openers and not _continues_clause(forms[i - 1]))
    ]
    polarities: list[Polarity] = []
    for start, end in pairwise([*starts, len(forms)]):
        clause = forms[start:end]
        index = _find_negator(clause, language)
        if index is None:
            is_weak = language == "en" and _has_weak_negator(clause)
            polarities += [Polarity.UNDETERMINED if is_weak else Polarity.AFFIRMATIVE] * len(clause)
        elif language == "en":
            polarities += _mark_english_scope(clause, is_content[start:end], index)
        else:
            polarities += [Polarity.NEGATED] * len(clause)
    return polarities


def _continues_clause(form: str) -> bool:
    """Return whether the word after `form` stays in its clause, as in "not so" or "think he"."""
    return form in _BRIDGE_WORDS or form in ("not", "that") or form.endswith("n't")


def _mark_english_scope(
    clause: Sequence[str], is_content: Sequence[bool], index: int
) -> list[Polarity]:
    """Return the polarity of each word of a clause whose negator is at `index`."""
    content = [
        i
        for i, form in enumerate(clause)
        if is_content[i] and i != index and form not in _BRIDGE_WORDS
    ]
    preceding, following = [i for i in content if i < index], [i for i in content if i > index]
    if preceding and (not following or clause[index] in _OBJECT_NEGATORS):
        following = preceding[::-1]  # as in "caught nothing"
    if not following:
        return [Polarity.NEGATED] * len(clause)
    polarities = [Polarity.OUTSIDE_SCOPE] * len(clause)
    for i, polarity in zip(following, (Polarity.NEGATED, Polarity.COMPLEMENT), strict=False):
        polarities[i] = polarity
    return polarities


def _find_negator(clause: Sequence[str], language: str) -> int | None:
    """Return the index of the first negator in `clause`, or None."""
    negators = _NEGATORS[language]
    if language != "en":
        return next((i for i, form in enumerate(clause) if form in negators), None)
    for i, (form, following) in enumerate(pairwise([*clause, ""])):
        if form in negators or form.endswith("n't"):
            is_hedge = "i" in clause[max(i - _FIRST_PERSON_DISTANCE, 0) : i] and bool(
                _MEMORY_WORDS.intersection(clause[i + 1 : i + 3])
            )
            is_alternative = i > 0 and (clause[i - 1], form) == ("or", "not")
            if (form, following) not in _IDIOMS and not is_hedge and not is_alternative:
                return i
        elif (following == "to" and form in _NEGATORS_BEFORE_TO) or (
            following == "that" and form in _NEGATORS_BEFORE_THAT
        ):
            return i
    return None


def _has_weak_negator(clause: Sequence[str]) -> bool:
    return not _WEAK_NEGATORS.isdisjoint(clause) or any(
        first == "very" and second in _WEAK_NEGATORS_AFTER_VERY
        for first, second in pairwise(clause)
    )
