"""Normalisation of labels and of the names that users type."""

import unicodedata


def normalize_label(label: object, one_line: bool = False) -> str:
    """Return `label` in NFC and trimmed; `one_line` also collapses inner white space.

    >>> normalize_label(" Electric  field ", one_line=True)
    'Electric field'
    """
    text = unicodedata.normalize("NFC", str(label)).strip()
    return " ".join(text.split()) if one_line else text


def normalize_name(name: object) -> str:
    """Return the key under which `name` matches regardless of case, spacing and Unicode form.

    >>> normalize_name(" Electric  Field ")
    'electric field'
    """
    return normalize_label(str(name).casefold(), one_line=True)
