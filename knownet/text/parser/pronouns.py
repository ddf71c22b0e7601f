"""Resolution of English third-person pronouns by salience and agreement.

The salience of a noun depends on its grammatical role and halves with each sentence, after
Lappin and Leass (1994). The weights are this project's.
"""

from dataclasses import dataclass

from knownet.text.parser import lexicon
from knownet.text.parser.tree import Sentence, Token

_ROLE_SALIENCE = {"nsubj": 3.0, "nsubjpass": 3.0, "dobj": 1.8, "dative": 1.6, "poss": 1.4}
_DEFAULT_SALIENCE = 1.0
_MIN_SALIENCE = 0.1  # a subject is a candidate for four more sentences
_MIN_PERSON_SALIENCE = 1e-5  # about 18 sentences, for a person of known gender
_GENDER_BONUS = 0.8  # for such a person, over one of unknown gender
_GENDERS = ("masculine", "feminine")
_MISMATCH_FACTOR = 0.05  # for "he" or "she" of a noun that is not a person, such as an animal
_CORE_LABELS = ("nsubj", "nsubjpass", "dobj", "dative")


@dataclass(slots=True)
class _Entity:
    nouns: tuple[Token, ...]
    agreement: str  # a value of PRONOUN_CLASSES, "person" or "name"
    salience: float = 0.0


class PronounResolver:
    """The entities of the latest sentences of one text."""

    def __init__(self) -> None:
        self._entities: dict[tuple[object, ...], _Entity] = {}
        self._genders: dict[str | None, str] = {}

    def resolve_pronouns(self, sentence: Sentence) -> None:
        """Set `referents` on each pronoun of `sentence` that agrees with an earlier entity."""
        for entity in self._entities.values():
            entity.salience /= 2
        self._entities = {
            k: e
            for k, e in self._entities.items()
            if e.salience >= (_MIN_PERSON_SALIENCE if e.agreement in _GENDERS else _MIN_SALIENCE)
        }
        for token in sentence.tokens:
            if token.pos == "PRON" and token.lower in lexicon.PRONOUN_CLASSES:
                if not is_expletive(token) and (referent := self._find_referent(token)):
                    token.referents = referent.nouns
                    referent.salience += _compute_salience(token)
                    if referent.agreement in ("person", "name"):
                        referent.agreement = lexicon.PRONOUN_CLASSES[token.lower]
                        self._genders[referent.nouns[0].concept] = referent.agreement
            elif _is_entity(token):
                self._add_mention((token,), self._classify_noun(token), _compute_salience(token))
                if token.dep == "conj" and not token.has_child("conj"):
                    self._add_group(token)

    def _add_mention(self, nouns: tuple[Token, ...], agreement: str, salience: float) -> None:
        key = (agreement == "plural", *(noun.concept for noun in nouns))
        entity = self._entities.pop(key, None) or _Entity(nouns, agreement)
        entity.nouns = nouns
        entity.salience += salience
        self._entities[key] = entity

    def _add_group(self, last: Token) -> None:
        """Add the coordination that ends with `last` as a plural entity."""
        first = last
        while first.dep == "conj" and first.head and _is_entity(first.head):
            first = first.head
        nouns = tuple(filter(_is_entity, first.get_conjuncts()))
        if 1 < len(nouns) <= 3:
            self._add_mention(nouns, "plural", 1.1 * _compute_salience(first))

    def _classify_noun(self, noun: Token) -> str:
        if noun.tag in ("NNS", "NNPS") or (
            noun.dep == "nsubj" and noun.head and noun.head.tag == "VBP"
        ):
            return "plural"
        words = str(noun.concept).lower().split()[:1]
        if noun.is_name:
            words = [c.lower.rstrip(".") for c in noun.get_children("compound")] + words
        for word in words:
            if word in lexicon.MASCULINE_WORDS or (
                noun.is_name and word in lexicon.MASCULINE_NAMES
            ):
                return "masculine"
            if word in lexicon.FEMININE_WORDS or (noun.is_name and word in lexicon.FEMININE_NAMES):
                return "feminine"
        if noun.is_name:
            is_location = noun.dep == "pobj" and noun.head and noun.head.lower in ("in", "at")
            is_thing = is_location or noun.has_child("det")
            return self._genders.get(noun.concept, "neuter" if is_thing else "name")
        return (
            "person" if words[0] in lexicon.PERSON_NOUNS or words[0].endswith("ist") else "neuter"
        )

    def _find_referent(self, pronoun: Token) -> _Entity | None:
        agreement = lexicon.PRONOUN_CLASSES[pronoun.lower]
        is_reflexive = pronoun.lower.endswith(("self", "selves"))
        coarguments = _collect_coarguments(pronoun)
        best, best_score = None, 0.0
        for entity in self._entities.values():  # ties go to the latest mention
            score = entity.salience * _compute_agreement(agreement, entity.agreement)
            if agreement == entity.agreement and agreement in _GENDERS:
                score += _GENDER_BONUS
            if entity.nouns[0].concept in coarguments:
                score *= 100 if is_reflexive else 0
            if score and score >= best_score:
                best, best_score = entity, score
        return best


def is_expletive(token: Token) -> bool:
    """Return whether `token` is an "it" without a referent, as in "it is clear that"."""
    verb = token.head
    if token.lower != "it" or token.dep not in ("nsubj", "nsubjpass") or verb is None:
        return False
    if verb.lemma in lexicon.IMPERSONAL_VERBS:
        return True
    if verb.lemma == "be":
        return verb.has_child("ccomp", "xcomp") and any(
            child.index > verb.index for child in verb.get_children("ccomp", "xcomp")
        )
    is_raising = verb.lemma in lexicon.RAISING_VERBS or token.dep == "nsubjpass"
    return is_raising and any(child.index > verb.index for child in verb.get_children("ccomp"))


def _collect_coarguments(pronoun: Token) -> set[str | None]:
    """Return the other arguments of the verb of `pronoun`, including a subject that it shares."""
    verb = pronoun.head
    if verb is None or pronoun.dep not in _CORE_LABELS:
        return set()
    arguments = verb.get_children(*_CORE_LABELS)
    while verb.dep in ("conj", "xcomp") and verb.head and not verb.has_child("nsubj", "nsubjpass"):
        verb = verb.head
    arguments += verb.get_children("nsubj", "nsubjpass")
    return {noun.concept for token in arguments for noun in token.referents or (token,)}


def _is_entity(token: Token) -> bool:
    is_modifier = token.dep in ("compound", "amod", "nmod", "npadvmod")
    return token.pos in ("NOUN", "PROPN") and token.concept is not None and not is_modifier


def _compute_salience(token: Token) -> float:
    while token.dep == "conj" and token.head:
        token = token.head
    salience = _ROLE_SALIENCE.get(token.dep, _DEFAULT_SALIENCE)
    is_embedded = token.head is not None and token.head.dep in ("relcl", "acl")
    return salience / 2 if is_embedded else salience


def _compute_agreement(pronoun_class: str, entity_class: str) -> float:
    """Return the factor on an entity's salience: 1 if it agrees, and 0 if it cannot."""
    if pronoun_class == entity_class:
        return 1.0
    if pronoun_class == "neuter":
        return 0.5 if entity_class == "name" else 0.0
    if pronoun_class == "plural":
        return 0.0
    return {"person": 1.0, "name": 1.0, "neuter": _MISMATCH_FACTOR}.get(entity_class, 0.0)
