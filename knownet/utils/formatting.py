"""Formatting of counts and lists for messages."""

from collections.abc import Callable, Sequence
from typing import Any


def format_count(number: int, noun: str) -> str:
    """Return `number` followed by `noun`, in the plural unless `number` is 1.

    Examples
    --------
    >>> format_count(1, "link"), format_count(2000, "link")
    ('1 link', '2,000 links')
    """
    return f"{number:,} {noun}{'s' * (int(number) != 1)}"


def format_list(
    items: Sequence[Any], max_items: int = 5, format_item: Callable[[Any], str] = str
) -> str:
    """Return the first `max_items` of `items`, separated by commas, and a count of the rest.

    Examples
    --------
    >>> format_list("abcd", 2)
    'a, b and 2 more'
    """
    suffix = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return ", ".join(map(format_item, items[:max_items])) + suffix


def format_names(names: Sequence[Any], max_items: int = 5) -> str:
    """Return `format_list` of user-supplied `names`, each quoted and truncated to 40 characters."""
    return format_list(names, max_items, lambda name: repr(str(name)[:40]))
