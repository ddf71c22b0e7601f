"""Typographic ligatures, which text copied from a PDF often contains."""

import re
import unicodedata

_LIGATURE = re.compile("[\ufb00-\ufb06\u0132\u0133]")  # ff to st, and the Dutch IJ


def expand_ligatures(text: str) -> str:
    """Return `text` with each ligature as separate letters. Æ and Œ are letters, and stay.

    >>> expand_ligatures("\ufb01eld, œuvre, m²")
    'field, œuvre, m²'
    """
    if text.isascii():
        return text
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
