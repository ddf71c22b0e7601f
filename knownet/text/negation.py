"""Detection of negated clauses from their words, without a parser."""

import re
from functools import cache

#: For each language, a pattern of the words that negate a clause. Czech and Slovak negate by a
#: prefix of the verb, and Turkish by a suffix, so only their separate negators are listed.
_NEGATORS = {
    "en": r"not(?! (?:only|just|merely)\b)|\w+n['’]t|cannot|never|neither|nor|nobody|nothing|none"
    r"|nowhere|no(?= (?!doubt|matter|sooner)\w)",
    "de": r"nicht(?! nur\b)|nichts|nie|niemals|niemand\w*|kein(?:e[mnrs]?)?|weder",
    "fr": r"(?:ne |n['’])(?:[\w'’-]+ ){1,3}(?:pas(?! seulement)|plus|jamais|rien|personne|aucune?)",
    "es": r"no(?= (?!s[oó]lo\b)\w)|nunca|jamás|nadie|ni|ningún|ningun[ao]|tampoco",
    "it": r"non(?! solo\b)|nessun[ao]?|né",
    "nl": r"niet(?! alleen\b)|geen|nooit|niemand|niets",
    "pt": r"não(?= (?!só\b)\w)|nunca|ninguém|nem|nenhuma?",
    "bg": r"не|няма|никога",
    "ca": r"no(?= \w)|mai|ningú",
    "cs": r"není|nejsou|nebyl[aioy]?|nikdy|nikdo|žádn\w+",
    "da": r"ikke|aldrig|ingen|intet",
    "el": r"δεν?|μην?|ούτε",
    "fi": r"en|et|ei|emme|ette|eivät",
    "he": r"ו?ש?(?:לא|אין|אינ(?:ו|ה|ם|ן))",
    "hu": r"nem|ne|sem|soha|nincs(?:enek)?",
    "id": r"tidak|bukan|tak|belum",
    "nb": r"ikke|aldri|ingen",
    "pl": r"nie|nigdy",
    "ro": r"nu|niciodată|nimeni",
    "ru": r"не|нет|ни",
    "sk": r"nie|nebol[aio]?|nikdy|nikto|žiadn\w+",
    "sv": r"inte|aldrig|ingen|inget|inga",
    "tr": r"değil\w*|yok|yoktur|asla",
    "uk": r"не|немає|ні",
}


def is_negated(clause: str, language: str = "en") -> bool:
    """Return whether `clause` contains a negator.

    Examples
    --------
    >>> is_negated("Heat isn't a substance."), is_negated("Heat not only warms")
    (True, False)
    """
    return bool(_compile_negators(language).search(clause))


@cache
def _compile_negators(language: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{_NEGATORS[language]})(?![\w-])", re.IGNORECASE)
