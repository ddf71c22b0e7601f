"""Approximate clause segmentation from punctuation and connectives, without a parser."""

import re
from dataclasses import dataclass

from knownet.text import english
from knownet.text.verbs import SUBJECT_PRONOUNS, Tag, Token, is_base_verb, opens_object, tag_words
from knownet.text.words import is_stop_word, lemmatize_word

_STRONG_BREAK = re.compile(r"[;—]|: | [–-]{1,2} |--|[.!?][\"'”’]* ")
_CONNECTIVES = english.SUBORDINATORS | english.AMBIGUOUS_SUBORDINATORS
_SUBJECT_BREAKS = _CONNECTIVES | {"to", "but"}
#: Pairs of words that open a clause together.
_COMPOUND_CONNECTIVES = {
    *(("even", word) for word in ("if", "though", "when")),
    *(("as", word) for word in ("if", "though")),
    *((word, "that") for word in ("so", "now")),
    *((word, pronoun) for word in english.PREPOSITIONS for pronoun in ("which", "whom")),
    *((word, connective) for word in english.COORDINATORS for connective in english.SUBORDINATORS),
}
_MAX_SUBJECT_WORDS = 4  # words between a connective and the verb of the clause that it opens
_LOOKAHEAD_WORDS = 12
_MIN_CLAUSE_WORDS = 3  # words in a clause that only punctuation marks


def find_clause_spans(sentence: str, language: str = "en") -> list[tuple[int, int]]:
    """Return the start and end offset of each clause. Outside English, only punctuation is used.

    Examples
    --------
    >>> text = "The rope snapped, and the boat drifted because nobody held it."
    >>> [text[a:b] for a, b in find_clause_spans(text)]
    ['The rope snapped,', 'and the boat drifted', 'because nobody held it.']
    """
    starts = (
        _find_english_clause_starts(sentence)
        if language == "en"
        else _find_punctuation_clause_starts(sentence)
    )
    ends = [*starts[1:], len(sentence)]
    return [
        (start, start + len(sentence[start:end].rstrip()))
        for start, end in zip(starts, ends, strict=True)
    ]


def _find_punctuation_clause_starts(sentence: str) -> list[int]:
    starts = [0]
    for match in re.finditer(r"[,;:—–] ", sentence):
        offset = match.end()
        count_before, count_after = (
            sentence.count(" ", starts[-1], offset),
            sentence.count(" ", offset, offset + 200) + 1,
        )
        if min(count_before, count_after) >= _MIN_CLAUSE_WORDS:
            starts.append(offset)
    return starts


@dataclass
class _Clause:
    """The state of the clause being read, which starts with the word `first_form`.

    `interrupts_subject` is true if the clause before it has a subject but no verb yet.
    """

    first_form: str
    interrupts_subject: bool = False
    has_verb: bool = False
    has_content: bool = False


def _find_english_clause_starts(sentence: str) -> list[int]:
    tokens = tag_words(sentence)
    is_content = [not is_stop_word(token.form) for token in tokens]
    last_content_index = max((i for i, flag in enumerate(is_content) if flag), default=0)
    starts, clause = [0], _Clause(tokens[0].form if tokens else "")
    for i in range(1, last_content_index + 1):
        previous, token = tokens[i - 1], tokens[i]
        is_imperative = i == 1 and is_base_verb(previous.form) and opens_object(token.form)
        clause.has_verb = clause.has_verb or previous.is_verb or is_imperative
        clause.has_content = clause.has_content or is_content[i - 1]
        is_separated = " " in token.separator or "—" in token.separator
        is_first_word = i == 1 and token.separator == " " and token.form not in _CONNECTIVES
        if is_first_word or not (clause.has_content and is_separated):
            continue
        if _is_clause_start(clause, previous, tokens[i : i + _LOOKAHEAD_WORDS]):
            # An opening bracket or quotation mark belongs to the new clause.
            starts.append(previous.end + token.separator.rfind(" ") + 1)
            starts[-1] = starts[-1] if " " in token.separator else token.start
            clause = _Clause(token.form, interrupts_subject=not clause.has_verb)
            clause.has_verb = token.form == "to"
    return starts


def _is_clause_start(clause: _Clause, previous: Token, tokens: list[Token]) -> bool:
    """Return whether ``tokens[0]``, which follows `previous` in `clause`, starts a new clause."""
    token, has_comma = tokens[0], "," in tokens[0].separator
    if token.separator == " " and token.tag is Tag.NOMINAL and not previous.is_verb:
        return False  # the most common case, which no rule below accepts
    is_abbreviation = token.separator == ". " and (
        previous.form in english.TITLES or len(previous.form) == 1
    )
    if _STRONG_BREAK.search(token.separator) and not is_abbreviation:
        return True
    if " (" in token.separator or re.search(r"\),? ", token.separator):
        return True
    if previous.form in english.COORDINATORS and not has_comma:
        return False
    if (previous.form, token.form) in _COMPOUND_CONNECTIVES and not has_comma:
        return False
    if len(tokens) > 1 and (token.form, tokens[1].form) in _COMPOUND_CONNECTIVES:
        return True
    if token.form in english.SUBORDINATORS:
        return True
    if token.form in english.COORDINATORS:
        return _opens_coordinate_clause(clause, tokens)
    if token.form in english.AMBIGUOUS_SUBORDINATORS and _opens_subordinate_clause(
        previous, tokens
    ):
        return True
    if _opens_nonfinite_clause(clause, previous, tokens) or _resumes_clause(
        clause, previous, token
    ):
        return True
    if has_comma:
        is_complete = clause.has_verb or clause.first_form in _CONNECTIVES
        return is_complete and _has_finite_verb(tokens)
    # A clause without a connective, as in "the book she read" and "they say it rains".
    if previous.is_verb and lemmatize_word(previous.form) in english.REPORTING_VERBS:
        return (
            not token.is_verb
            and token.form not in english.PREPOSITIONS
            and (_has_finite_verb(tokens))
        )
    return token.form in SUBJECT_PRONOUNS and previous.tag is Tag.NOMINAL and clause.has_verb


def _has_finite_verb(tokens: list[Token]) -> bool:
    """Return whether `tokens` start with a finite verb, or with a short subject and its verb."""
    for i, token in enumerate(tokens[: _MAX_SUBJECT_WORDS + 1]):
        if i and (token.form in _SUBJECT_BREAKS or "," in token.separator):
            return False
        if token.is_finite:
            return not i or tokens[i - 1].form not in english.COORDINATORS
    return False


def _opens_coordinate_clause(clause: _Clause, tokens: list[Token]) -> bool:
    """Return whether the conjunction ``tokens[0]`` joins clauses, and not nouns or adjectives."""
    rest = [token for token in tokens[1:] if token.tag is not Tag.ADVERB]
    if not rest or not clause.has_verb:
        return False
    if rest[0].form in english.PRONOUNS or rest[0].is_finite:
        return True
    if rest[0].tag is Tag.GERUND:
        return len(rest) > 1 and opens_object(rest[1].form)
    is_marked = "," in tokens[0].separator or tokens[0].form in ("but", "so")
    is_marked = is_marked or rest[0].form in english.DETERMINERS
    return is_marked and _has_finite_verb(rest)


def _opens_subordinate_clause(previous: Token, tokens: list[Token]) -> bool:
    """Return whether ``tokens[0]``, such as *that* or *after*, is a conjunction or a relative."""
    if len(tokens) < 2 or (tokens[0].form == "that" and previous.form in english.PREPOSITIONS):
        return False
    if tokens[0].form == "that" and lemmatize_word(previous.form) in english.REPORTING_VERBS:
        return any(token.is_finite for token in tokens)
    return tokens[1].form in english.PRONOUNS or _has_finite_verb(tokens[1:])


def _opens_nonfinite_clause(clause: _Clause, previous: Token, tokens: list[Token]) -> bool:
    """Return whether `tokens` start with an infinitive or participle that heads a clause."""
    if len(tokens) < 2:
        return False
    token, following = tokens[:2]
    has_comma, follows_noun = "," in token.separator, previous.tag is Tag.NOMINAL
    if [word.form for word in tokens[:3]] == ["in", "order", "to"]:
        return True
    if token.form == "to" and is_base_verb(following.form):
        is_complement = lemmatize_word(previous.form) in english.TAKE_INFINITIVES
        has_object = len(tokens) > 2 and (
            opens_object(tokens[2].form) or tokens[2].tag is Tag.NOMINAL
        )
        return follows_noun and has_object and not is_complement
    if token.form in english.PREPOSITIONS and following.tag is Tag.GERUND:
        is_adverbial = token.form in ("by", "without", "after", "before", "for", "of", "in")
        return is_adverbial and follows_noun and len(tokens) > 2 and tokens[2].separator == " "
    if token.tag is Tag.ADVERB and has_comma:
        return following.tag is Tag.GERUND
    if token.tag is Tag.GERUND:
        is_modifier = follows_noun and following.form not in english.COORDINATORS
        return (has_comma or is_modifier) and following.separator == " "
    is_passive = token.tag is Tag.PAST and following.form in english.PREPOSITIONS
    return is_passive and follows_noun and (clause.has_verb or following.form == "by")


def _resumes_clause(clause: _Clause, previous: Token, token: Token) -> bool:
    """Return whether `token` is the verb of a subject that `clause` has interrupted."""
    return (
        clause.interrupts_subject
        and clause.has_verb
        and token.is_finite
        and previous.tag in (Tag.NOMINAL, Tag.PAST, Tag.PRESENT)
    )
