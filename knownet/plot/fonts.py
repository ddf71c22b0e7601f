"""Fallback fonts for characters that the configured font lacks, such as Japanese."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text


def select_font(text: str, font: FontProperties) -> FontProperties:
    """Return `font`, extended with installed families that cover the characters of `text`."""
    if text.isascii():
        return font
    primary_font = get_font(findfont(font))
    missing = sorted(c for c in set(text) if not primary_font.get_char_index(ord(c)))
    fallbacks = filter(None, map(_find_covering_family, missing))
    extended_font = font.copy()
    extended_font.set_family(list(dict.fromkeys([*font.get_family(), *fallbacks])))
    return extended_font


def apply_fallback_fonts(artist: Artist) -> None:
    """Apply `select_font` to every text in `artist`."""
    for text in artist.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontproperties(select_font(text.get_text(), text.get_fontproperties()))


@contextmanager
def suppress_glyph_warnings() -> Iterator[None]:
    """Suppress Matplotlib's warning for each character that no installed font has."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from", UserWarning)
        yield


@cache
def _find_covering_family(character: str) -> str | None:
    """Return the name of an installed family with a glyph for `character`, sans-serif first."""
    families = _list_families()
    return next((name for name in families if ord(character) in _read_code_points(name)), None)


@cache
def _list_families() -> list[str]:
    # The Last Resort font maps every character to a placeholder box.
    names = {font.name for font in fontManager.ttflist if "Last Resort" not in font.name}
    return sorted(
        names, key=lambda name: ("Sans" not in name, "Mono" in name, "JP" not in name, name)
    )


@cache
def _read_code_points(family: str) -> frozenset[int]:
    path = next(font.fname for font in fontManager.ttflist if font.name == family)
    try:
        return frozenset(get_font(path).get_charmap())
    except OSError:  # The font was removed after Matplotlib cached its list.
        return frozenset()
