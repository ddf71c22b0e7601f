"""The stages of parsing in order: trees, node keys, pronouns, clauses and propositions."""

import re
from collections.abc import Iterable, Iterator, Sequence

from knownet.core.display import Mention
from knownet.io.files import PathLike
from knownet.text.notation import FALLBACK_PREDICATE, select_fallback_arguments
from knownet.text.parser import lexicon
from knownet.text.parser.clauses import assign_clause_heads
from knownet.text.parser.concepts import ConceptAssigner
from knownet.text.parser.extraction import ClauseExtractor
from knownet.text.parser.modifiers import add_modifiers
from knownet.text.parser.pipeline import resolve_pipeline_language
from knownet.text.parser.pronouns import PronounResolver
from knownet.text.parser.roles import SUBJECT_LABELS, is_predicate
from knownet.text.parser.statements import Statement
from knownet.text.parser.tree import Sentence, Token, iter_sentences
from knownet.utils.progress import track_progress

#: The languages with predicate-argument propositions. Others get one proposition per clause.
FULL_PROPOSITION_LANGUAGES = ("en",)
MAX_SENTENCE_TOKENS = 200  # a longer sentence gets a fallback row

_OPERATOR = re.compile(r"[=→⇌≈≤≥<>]")
_LONG_WORD = re.compile(r"\b[^\W\d_]{3,}\b")
_NEGATION_LABELS = ("ng", "neg")
_GERMAN_NEGATIONS = re.compile(r"kein(?:e[mnrs]?)?|nie|niemals|nicht")


def analyze_paragraphs(
    paragraphs: Sequence[str], parser: PathLike, phrases: Iterable[str] = ()
) -> Iterator[Sentence]:
    """Yield the parsed sentences of one text, with node keys and the referents of pronouns."""
    language = resolve_pipeline_language(parser)
    assigner, resolver = ConceptAssigner(paragraphs, language, phrases), PronounResolver()
    for sentence in iter_sentences(track_progress(paragraphs, "Parsing"), parser):
        if not any(map(str.isalnum, sentence.text)):
            continue
        assigner.assign_concepts(sentence)
        if language in FULL_PROPOSITION_LANGUAGES:
            resolver.resolve_pronouns(sentence)
        yield sentence


def find_mentions(sentence: Sentence, forms: bool = False) -> list[Mention]:
    """Return the content words of `sentence`, and its pronouns as mentions of their referents.

    With `forms`, single words other than names keep their inflection.
    """
    return [
        Mention(*token.span, _get_form(word) if forms else word.concept)
        for token in sentence.tokens
        for word in token.referents or (token,)
        if word.concept
    ]


def build_fallback(text: str, mentions: Iterable[Mention]) -> Statement:
    """Return the statement for `text` that yields no proposition."""
    concepts = [str(mention.node) for mention in mentions]
    return Statement(FALLBACK_PREDICATE, select_fallback_arguments(text, concepts), text)


class StatementCollector:
    """The `statements` of one text, in which an embedded statement is an index."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._previous_main_index: int | None = None

    def add_sentence(self, sentence: Sentence, is_heading: bool = False) -> range:
        """Extract at least one statement from `sentence`, and return the indices of all."""
        first_index, previous_index = len(self.statements), self._previous_main_index
        self._previous_main_index = None
        root = next(token for token in sentence.tokens if token.head is None)
        if len(sentence.tokens) > MAX_SENTENCE_TOKENS or _is_formula(sentence.text):
            self.statements.append(_build_sentence_fallback(sentence))
        elif sentence.language not in FULL_PROPOSITION_LANGUAGES:
            self.statements += _build_clause_statements(sentence)
        elif is_heading and not (is_predicate(root) and root.has_child(*SUBJECT_LABELS)):
            self.statements.append(_build_sentence_fallback(sentence))
        else:
            self._add_english_sentence(sentence, root, previous_index)
        return range(first_index, len(self.statements))

    def _add_english_sentence(
        self, sentence: Sentence, root: Token, previous_index: int | None
    ) -> None:
        has_clause = any(
            is_predicate(t) and (t is root or t.has_child(*SUBJECT_LABELS)) for t in sentence.tokens
        )
        if not has_clause:
            self.statements.append(_build_sentence_fallback(sentence))
            return
        extractor = ClauseExtractor(sentence)
        for token in sentence.tokens:
            if token.children:
                add_modifiers(extractor, token)
        main_indices = extractor.extract_clause(root) if is_predicate(root) else []
        if not main_indices:
            self.statements.append(_build_sentence_fallback(sentence))
        local = extractor.statements
        order = sorted(range(len(local)), key=lambda i: (i not in main_indices, local[i].offset))
        new_indices = {old: new for new, old in enumerate(order, len(self.statements))}
        for statement in map(local.__getitem__, order):
            arguments = [new_indices[a] if isinstance(a, int) else a for a in statement.arguments]
            self.statements.append(Statement(statement.predicate, tuple(arguments), *statement[2:]))
        if main_indices:
            self._previous_main_index = main_index = new_indices[main_indices[0]]
            opener = sentence.tokens[0]
            if (
                previous_index is not None
                and opener.head is root
                and opener.lower in lexicon.CONNECTIVES
            ):
                predicate = lexicon.CONNECTIVES[opener.lower]
                self.statements.append(
                    Statement(predicate, (previous_index, main_index), sentence.text)
                )


def _get_form(token: Token) -> str | None:
    return token.concept if token.is_name or token.span != (token.start, token.end) else token.lower


def _is_formula(text: str) -> bool:
    return bool(_OPERATOR.search(text)) and 2 * len(_LONG_WORD.findall(text)) <= text.count(" ") + 1


def _build_sentence_fallback(sentence: Sentence) -> Statement:
    return build_fallback(sentence.text, find_mentions(sentence))


def _build_clause_statements(sentence: Sentence) -> list[Statement]:
    """Return one statement per clause, with the clause's content lemmas as arguments."""
    clauses: dict[Token, list[Token]] = {}
    clause_heads = assign_clause_heads(sentence)
    for token in sentence.tokens:
        if token.pos != "PUNCT":
            clauses.setdefault(clause_heads[token], []).append(token)
    statements = []
    for head, tokens in clauses.items():
        if concepts := tuple(dict.fromkeys(token.concept for token in tokens if token.concept)):
            is_negated = any(
                token.dep in _NEGATION_LABELS
                or "Polarity=Neg" in token.morphology
                or (sentence.language == "de" and _GERMAN_NEGATIONS.fullmatch(token.lower))
                for token in tokens
            )
            label = sentence.text[tokens[0].start : tokens[-1].end]
            is_asserted = len(clauses) == 1 and "?" not in sentence.text
            statements.append(
                Statement("CLAUSE", concepts, label, head.start, is_negated, is_asserted)
            )
    has_verb = any(token.pos in ("VERB", "AUX") for token in sentence.tokens)
    return statements if statements and has_verb else [_build_sentence_fallback(sentence)]
