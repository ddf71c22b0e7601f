"""Adaptation of errors and notes to the page, which has no command-line options or keywords."""

import re

from knownet.models.registry import MODELS
from knownet.text.languages import LANGUAGES

_REWRITES = {
    r"give its --language.*": "choose its language under “Language”",
    r"a table of propositions is for --model.*": (
        f"a table of propositions is for “{MODELS['construction_integration'].title}” or "
        f"“{MODELS['ceci'].title}”; this model takes prose, or a table with cycle and text"
    ),
    r"read it in windows with --window.*": "set “window” to 2000 under “Advanced”",
    r"even --window takes": "reading in windows takes",
    r"use fewer learners, or a --window of fewer units": "set a smaller “window” under “Advanced”",
    r"use fewer learners or": "use fewer",
    r"use fewer learners, iterations or --frames": "use fewer iterations or hidden units",
    r" Correct propositions\.csv.*": "",
    r"--problems full": "the sample “2 × 2 to 9 × 9”",
    r",? or give its --encoding": "",
    r"give --encoding": "save the file as UTF-8 text",
}
_LANGUAGE_OPTION = re.compile(rf"give --language ({'|'.join(LANGUAGES)})\b.*")
# An option, a keyword argument or a knownet command, outside quotation marks.
_UNAVAILABLE_ADVICE = re.compile(
    r"(?<![\w-])--[a-z]|\b[a-z_]+=\S|\bknownet [a-z]+ [a-zA-Z]|in Python"
)
_QUOTATION = re.compile(r"(?<!\w)'[^']*'|\"[^\"]*\"|“[^”]*”")
_CLAUSE_SEPARATOR = re.compile(r"(; |(?<=\.) (?=[A-Z]))")


def adapt_message(message: str) -> str:
    """Return `message` with advice on options replaced by the page's controls, or removed.

    The first clause states the problem, and is always kept.

    Examples
    --------
    >>> adapt_message("a.txt looks like German, not English; give --language de")
    'a.txt looks like German, not English; choose German under “Language”'
    >>> adapt_message("Links are kept at 10 of 400 steps; --frames changes that.")
    'Links are kept at 10 of 400 steps.'
    """
    adapted = _LANGUAGE_OPTION.sub(
        lambda match: f"choose {LANGUAGES[match[1]].name} under “Language”", message
    )
    for pattern, replacement in _REWRITES.items():
        adapted = re.sub(pattern, replacement, adapted)
    adapted, *parts = _CLAUSE_SEPARATOR.split(adapted)
    for separator, clause in zip(parts[::2], parts[1::2], strict=True):
        if not _UNAVAILABLE_ADVICE.search(_QUOTATION.sub("", clause)):
            adapted += separator + clause
    return adapted + "." * (message.endswith(".") and not adapted.endswith("."))
