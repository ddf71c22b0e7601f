"""Comparison of English linking phrases by negation, opposite verbs and voice."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, product
from typing import Literal, NamedTuple

from knownet.text.words import lemmatize_word
from knownet.utils.names import normalize_name

type Verdict = Literal["matched", "contradicted", "reversed"]

#: Verdicts in order of precedence, where a link has several.
VERDICTS: tuple[Verdict, ...] = ("matched", "contradicted", "reversed")

# Model-written. Each entry has lemmas of one meaning, and lemmas of the opposite meaning.
_OPPOSITES = (
    (
        """cause accelerate activate allow boost create drive enable encourage enhance form
        generate increase induce lead make more permit produce promote raise result stimulate
        strengthen trigger""",
        """block decrease destroy diminish discourage few hinder inhibit less low lower prevent
        reduce reduction slow stop suppress weaken""",
    ),
    ("absorb", "emit release"),
    ("accept", "reject"),
    ("attract", "repel"),
    ("expand", "contract shrink"),
    ("gain", "lose"),
    ("heat warm", "cool chill"),
    ("improve", "worsen impair harm"),
    ("open", "close"),
    ("support", "oppose contradict"),
)
_PREDICATE_AND_SIGN = {
    lemma: (positive.split()[0], sign)
    for positive, negative in _OPPOSITES
    for lemmas, sign in ((positive, 1), (negative, -1))
    for lemma in lemmas.split()
}
_IGNORED_WORDS = frozenset(
    """a also always am amount an are be been being can chance could did directly do does down
    get gets has have help helps in is it level likelihood mainly may might must of often partly
    rate risk should sometimes that the to up usually was were which will would""".split()  # noqa: SIM905
)
_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no|never|cannot|(?:ca|wo|do|does|did|is|are)nt|fail(?:s|ed)? to)\b"
    r"|\b\w+n['’]t\b"
)
# Expressions that are rewritten as an explicit negation or passive before parsing.
_REWRITES = (
    (re.compile(r"\b(?:lacks?|without)\b"), "not contain"),
    (re.compile(r"\bexclude[sd]?\b"), "not include"),
    (re.compile(r"\b(?:differ(?:s|ent)? from|independent of|unlike|unrelated)\b"), "not like"),
    (re.compile(r"\b(?:(?:results?|stems?|arises?) from|(?:due|owing) to)$"), "caused by"),
    (re.compile(r"\b(?:because|result|consequence) of$"), "caused by"),
)


class Relation(NamedTuple):
    """The parsed meaning of a linking phrase.

    Attributes
    ----------
    predicate
        The content lemmas, with each listed verb replaced by the first verb of its entry.
    sign
        -1 if the phrase means the opposite of `predicate`, otherwise 1.
    is_negated
        Whether the phrase denies the relation.
    is_passive
        Whether the link's target is the agent, as in "is caused by".
    """

    predicate: tuple[str, ...]
    sign: int
    is_negated: bool
    is_passive: bool


@lru_cache(maxsize=20_000)
def parse_phrase(phrase: str) -> Relation:
    """Return the relation that `phrase` expresses.

    Examples
    --------
    >>> parse_phrase("is not prevented by")
    Relation(predicate=('cause',), sign=-1, is_negated=True, is_passive=True)
    """
    text = normalize_name(phrase)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text, negation_count = _NEGATION.subn(" ", text)
    all_words = re.findall(r"\w+", text)
    words = [word for word in all_words if word not in _IGNORED_WORDS]
    is_passive = len(words) > 1 and words[-1] == "by" and _is_participle(words[-2])
    predicate, sign = [], 1
    if is_passive:
        words.pop()
    elif len(words) == 1 and _is_participle(words[0]) and all_words[-1] != words[0]:
        predicate.append("be")  # "is reduced to" is not the opposite of "produces"
    for lemma in map(lemmatize_word, words):
        name, word_sign = _PREDICATE_AND_SIGN.get(lemma, (lemma, 1))
        predicate.append(name)
        sign *= word_sign
    # "leads to a decrease in" has two words of one entry, which form one predicate.
    merged_predicate = tuple(name for name, _ in groupby(predicate))
    return Relation(merged_predicate, sign, negation_count % 2 == 1, is_passive)


def compare_phrases(
    phrases: Sequence[str], reference_phrases: Sequence[str], is_same_direction: bool | None
) -> Verdict:
    """Return the verdict on a link that joins the same two concepts as a reference link.

    `is_same_direction` says whether both arrows point the same way, and is None if either map is
    undirected. If the phrases cannot be compared, the direction alone decides.

    Examples
    --------
    >>> compare_phrases(["is caused by"], ["leads to"], False)
    'matched'
    >>> compare_phrases(["prevents"], ["leads to"], True)
    'contradicted'
    """
    default: Verdict = "reversed" if is_same_direction is False else "matched"
    pairs = product(map(parse_phrase, phrases), map(parse_phrase, reference_phrases))
    verdicts = {_compare_relations(*pair, is_same_direction) or default for pair in pairs}
    return min(verdicts, key=VERDICTS.index, default=default)


def _compare_relations(
    relation: Relation, reference: Relation, is_same_direction: bool | None
) -> Verdict | None:
    """Return the verdict that the two relations imply, or None if they imply none."""
    is_same_voice = relation.is_passive == reference.is_passive
    has_same_agent = is_same_direction is None or is_same_direction == is_same_voice
    is_negation = relation.is_negated != reference.is_negated
    if relation.predicate != reference.predicate:
        # "does not help" may agree with "prevents", so both verbs must be positive.
        is_denial = is_negation and has_same_agent and relation.sign == reference.sign == 1
        return "contradicted" if is_denial else None
    if not has_same_agent:
        return "reversed"
    if relation.sign == reference.sign:
        return "contradicted" if is_negation else "matched"
    # "does not prevent" neither states nor denies "causes".
    return None if relation.is_negated or reference.is_negated else "contradicted"


def _is_participle(word: str) -> bool:
    """Return whether `word` looks like a regular or an irregular past participle."""
    return word.endswith("ed") or (lemmatize_word(word) != word and not word.endswith(("s", "ing")))
