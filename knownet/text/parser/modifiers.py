"""Extraction of the propositions of English modifiers, prepositions and connectives."""

from itertools import product

from knownet.text.parser import lexicon, modality
from knownet.text.parser.extraction import ClauseExtractor, name_preposition
from knownet.text.parser.roles import SUBJECT_LABELS, is_negated, is_predicate
from knownet.text.parser.statements import Statement
from knownet.text.parser.tree import Token

_IGNORED_LABELS = frozenset({"punct", "cc", "dobj", "pobj", "neg", "mark", *SUBJECT_LABELS})
_HEDGES = lexicon.HEDGING_MODALS | lexicon.HEDGING_ADVERBS


def add_modifiers(extractor: ClauseExtractor, head: Token) -> None:
    """Add a statement for each modifier, preposition and adverbial clause of `head`.

    Its first argument is the concept of `head`, or the statement of the clause that `head` heads.
    """
    children = [
        child
        for child in head.children
        if child.dep not in _IGNORED_LABELS
        and not child.is_merged
        and child not in extractor.predicatives
    ]
    targets: list[str | int] = []
    if not children or head.is_merged or head.dep in ("prep", "agent"):
        return
    if extractor.predicatives.get(head):
        targets += extractor.predicatives[head][:1]
    elif is_predicate(head):
        targets += extractor.extract_clause(head)[:1]
    elif head.dep != "ccomp" and (head.concept or head.pos in ("PRON", "NUM")):
        targets += [filler.value for filler in extractor.resolve_fillers([head])]
    for target, child in product(targets, children):
        if child.dep == "prep" or (child.dep == "dative" and child.pos == "ADP"):
            _add_preposition(extractor, target, head, child)
        elif child.dep in ("advcl", "conj", "ccomp") and is_predicate(child):
            _add_connective(extractor, target, head, child)
        elif child.dep in ("compound", "nmod", "npadvmod", "poss", "appos"):
            _add_noun_modifier(extractor, target, head, child)
        else:
            _add_word_modifier(extractor, target, head, child)


def _add_word_modifier(
    extractor: ClauseExtractor, target: str | int, head: Token, word: Token
) -> None:
    """Add ``WORD(target)`` for an adjective, adverb, quantifier or modal, or ``NUMBER``."""
    spans = [head.span, word.span]
    is_quantifier = word.dep in ("det", "amod") and word.lower in lexicon.PARTIAL_QUANTIFIERS
    if is_quantifier or (word.dep in ("aux", "advmod") and word.lower in _HEDGES):
        extractor.add_statement(Statement(word.lower, (target,)), word, spans)
    elif word.dep == "nummod":
        number = extractor.sentence.text[slice(*word.span)].lower()
        extractor.add_statement(Statement("NUMBER", (target, number)), word, spans)
    elif word.dep in ("amod", "advmod", "advcl"):
        for token in word.get_conjuncts():
            if token.concept and token.lower not in lexicon.CONNECTIVES:
                is_participle = token.pos == "VERB" and token.span == (token.start, token.end)
                predicate = token.lower if is_participle else token.concept
                statement = Statement(predicate, (target,), is_negated=is_negated(token))
                extractor.add_statement(statement, token, [head.span, token.span])


def _add_noun_modifier(
    extractor: ClauseExtractor, target: str | int, head: Token, noun: Token
) -> None:
    """Add ``OF`` for a possessor, ``IS-A`` or ``REF`` for an apposition, and else ``MOD``."""
    if not noun.concept and noun.dep != "poss":
        return
    is_class = noun.dep == "appos" and any(child.lower in ("a", "an") for child in noun.children)
    predicate = "IS-A" if is_class else {"poss": "OF", "appos": "REF"}.get(noun.dep, "MOD")
    for value, token in extractor.resolve_fillers(noun.get_conjuncts()):
        statement = Statement(predicate, (target, value), is_negated=is_negated(noun))
        if is_class:
            qualifiers = modality.collect_qualifiers(None, [head, token], None)
            statement = statement._replace(is_asserted=True, qualifiers=qualifiers)
        spans = [head.span, extractor.get_span(value, token or noun)]
        extractor.add_statement(statement, noun, spans)


def _add_preposition(
    extractor: ClauseExtractor, target: str | int, head: Token, first: Token
) -> None:
    """Add ``PREPOSITION(target, object)``, or ``IS-A(object, target)`` for "such as"."""
    for preposition in first.get_conjuncts():
        predicate, objects = name_preposition(preposition), extractor.resolve_objects(preposition)
        groups = [objects] if predicate == "between" else [[filler] for filler in objects]
        for group in filter(None, groups):
            values = [filler.value for filler in group]
            spans = [preposition.span, *([head.span] if head.index < preposition.index else [])]
            spans += [
                extractor.get_span(value, token)
                for value, token in group
                if token and token.index > preposition.index
            ]
            if predicate == "such as" and isinstance(target, str):
                statement = Statement("IS-A", (values[0], target), is_asserted=True)
            else:
                statement = Statement(
                    predicate, (target, *values), is_negated=is_negated(preposition)
                )
            extractor.add_statement(statement, preposition, spans)
        for following in preposition.get_children("prep") if objects else ():  # from a to b
            _add_preposition(extractor, target, head, following)


def _add_connective(
    extractor: ClauseExtractor, target: str | int, head: Token, verb: Token
) -> None:
    """Add ``CONNECTIVE(main clause, dependent clause)``, or the two in reading order."""
    predicate = _name_subordinator(verb) if verb.dep == "advcl" else ""
    is_reversed = not predicate and verb.index < head.index
    predicate = predicate or _name_coordinator(*((verb, head) if is_reversed else (head, verb)))
    for index in extractor.extract_clause(verb)[:1] if predicate else ():
        statement = Statement(predicate, (index, target) if is_reversed else (target, index))
        spans = [extractor.get_span(index, verb), extractor.get_span(target, head)]
        spans += [marker.span for marker in verb.get_children("mark", "advmod")]
        extractor.add_statement(statement, verb, spans)


def _name_subordinator(verb: Token) -> str:
    words = [t for t in verb.children if t.index < verb.index]
    markers = " ".join(t.lower for t in words if t.dep == "mark" or t.tag == "WRB")
    return markers or ("in order to" if any(t.tag == "TO" for t in words) else "")


def _name_coordinator(first: Token, second: Token) -> str:
    for token in (*first.get_children("cc"), *second.get_children("advmod", "cc")):
        if first.index < token.index < second.index and token.lower in lexicon.CONNECTIVES:
            is_nor = token.lower == "or" and is_negated(second)  # both parts are denied
            return "" if is_nor else lexicon.CONNECTIVES[token.lower]
    return ""
