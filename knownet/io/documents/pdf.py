"""The text layer of a PDF, with paragraphs inferred from the positions of its lines."""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from knownet.errors import InputError, LimitError
from knownet.io.documents.ligatures import expand_ligatures

MAX_PAGES = 3000

_LINE = re.compile(r"\S[^\r\n\x02\ufffe]*[\x02\ufffe]?")  # PDFium marks a hyphenated line end
_BULLET = re.compile("^[•◦▪‣●\ue000-\uf8ff]\\s*")  # Word's bullets are in the private use area
_PAGE_NUMBER = re.compile(r"(?:page )?#(?: ?(?:/|of) ?#)?", re.IGNORECASE)
_BROWSER_STAMP = re.compile(r"#[/.-]#[/.-]#,? #:#.*|\w+:\S+ #/#")  # date and time; address and page
_LIST_NUMBER = re.compile(r"\d{1,2}[.)]")
_HEADING_RATIO = 1.12  # font size, relative to the body's
_PARAGRAPH_GAP_RATIO = 1.25  # line distance, relative to the usual one


class _Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    baseline: float  # measured from the bottom of the page
    size: float


def read_pdf_paragraphs(data: bytes, name: str) -> tuple[list[tuple[str, bool]], list[int]]:
    """Return each paragraph with whether it is a heading, and the numbers of the blank pages.

    Page numbers and running heads are left out.
    """
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PAGES:
                raise LimitError(f"{name} has more than the limit of {MAX_PAGES:,} pages; split it")
            pages = [list(_extract_lines(page.get_textpage(), n)) for n, page in enumerate(pdf, 1)]
    except pypdfium2.PdfiumError as error:
        raise InputError(
            f"{name} is damaged, locked or not a PDF; save its text as .txt"
        ) from error
    if not (lines := _remove_margin_lines(pages)):
        raise InputError(
            f"{name} has no text layer, so it is probably a scan; run it through OCR first"
        )
    return list(_group_paragraphs(lines)), [
        number for number, page in enumerate(pages, 1) if not page
    ]


def _extract_lines(page: Any, number: int) -> Iterator[_Line]:
    import pypdfium2.raw as pdfium

    def get_position(text_index: int) -> tuple[float, float, float]:
        """Return the origin and font size of a character."""
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, text_index)
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
        pdfium.FPDFText_GetCharOrigin(page, index, x, y)
        pdfium.FPDFText_GetMatrix(page, index, matrix)
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) ** 0.5
        return x.value, y.value, pdfium.FPDFText_GetFontSize(page, index) * scale

    text = page.get_text_range()
    # PDFium counts in UTF-16, where an emoji or a mathematical letter takes two code units.
    for match in _LINE.finditer(re.sub("[\U00010000-\U0010ffff]", "\\g<0>\u200b", text)):
        line = match[0].rstrip()
        letters = [match.start() + i for i, letter in enumerate(line) if letter.isalnum()]
        if letters and not _LIST_NUMBER.fullmatch(line):
            # The median ignores a large initial, a subscript or a footnote marker.
            xs, ys, sizes = zip(
                *(get_position(letters[k]) for k in (0, len(letters) // 2, -1)), strict=True
            )
            line = expand_ligatures(line)
            line = re.sub("[\x02\ufffe\u00ad]$", "-", line.replace("\u200b", ""))
            line = unicodedata.normalize("NFC", _BULLET.sub("• ", line))
            yield _Line(line, number, xs[0], xs[-1], median(ys), median(sizes))


def _remove_margin_lines(pages: list[list[_Line]]) -> list[_Line]:
    """Return the lines without page numbers, and without headers and footers that recur."""

    def get_margin_key(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text).strip("-– "), round(line.baseline / 4)

    outermost_lines = set()
    for page in filter(None, pages):
        low, high = min(line.baseline for line in page), max(line.baseline for line in page)
        outermost_lines |= {
            line for line in page if min(line.baseline - low, high - line.baseline) < 2
        }
    counts = Counter(
        key for _, key in {(line.page, get_margin_key(line)) for line in outermost_lines}
    )
    body_size = _find_body_font_size([line for page in pages for line in page])
    margins = {
        line
        for line in outermost_lines
        if _PAGE_NUMBER.fullmatch(get_margin_key(line)[0])
        or (
            counts[get_margin_key(line)] >= max(2, len(pages) / 3)
            and line.size < _HEADING_RATIO * body_size
        )
        or _BROWSER_STAMP.fullmatch(get_margin_key(line)[0])
    }
    lines = [line for page in pages for line in page]
    return [line for line in lines if line not in margins] or lines


def _find_body_font_size(lines: list[_Line]) -> float:
    letters: Counter[float] = Counter()
    for line in lines:
        letters[round(line.size, 1)] += len(line.text)
    return max(letters, key=letters.__getitem__, default=0)


def _group_paragraphs(lines: list[_Line]) -> Iterator[tuple[str, bool]]:
    body_size = _find_body_font_size(lines)
    line_gaps = sorted(
        d for a, b in pairwise(lines) if (d := a.baseline - b.baseline) > 0.8 * body_size
    )
    line_spacing = line_gaps[len(line_gaps) // 4] if line_gaps else body_size
    paragraph, full_line = [lines[0]], lines[0]  # the latest line that filled its column
    for line in [*lines[1:], None]:
        if (
            not line
            or _starts_list_item(line, paragraph[-1], full_line)
            or _ends_paragraph(paragraph, line, body_size, line_spacing)
        ):
            # The line break after a hyphen is kept, for dehyphenation by dictionary.
            text = "".join(
                part.text + ("\n" if part.text.endswith("-") else " ") for part in paragraph
            )
            yield (
                text.strip(),
                paragraph[0].size > _HEADING_RATIO * body_size and len(paragraph) <= 3,
            )
            paragraph = []
        elif not _measure_indent(paragraph[-1], full_line):
            full_line = paragraph[-1]
        if line:
            paragraph.append(line)


def _starts_list_item(line: _Line, previous: _Line, full_line: _Line) -> bool:
    """Return whether `line` starts a list item, judged by indentation as bullets may be absent."""
    if (
        not (indent := _measure_indent(line, full_line))
        or previous.baseline - line.baseline < line.size / 2
    ):
        return False
    follows_introduction = not _measure_indent(previous, full_line) and previous.text.endswith(
        (".", ":")
    )
    return follows_introduction or _fits_first_word(
        line, full_line.right - indent - previous.right
    )  # a quotation is narrower


def _measure_indent(line: _Line, full_line: _Line) -> float:
    return indent if line.size < (indent := line.left - full_line.left) < 6 * line.size else 0


def _fits_first_word(line: _Line, free_width: float) -> bool:
    """Return whether the first word of `line` fits in `free_width`, which marks a hard break."""
    return free_width > 0.6 * line.size * (len(line.text.split()[0]) + 4)


def _ends_paragraph(
    paragraph: list[_Line], line: _Line, body_size: float, line_spacing: float
) -> bool:
    previous = paragraph[-1]
    if (
        line.text.startswith("• ")
        or not 1 / _HEADING_RATIO < (line.size + 0.1) / (previous.size + 0.1) < _HEADING_RATIO
    ):
        return True
    if _LIST_NUMBER.fullmatch(line.text.split()[0]) and (
        previous.text.endswith((".", ":", ";")) or paragraph[0].text.startswith("• ")
    ):
        return True
    gap = previous.baseline - line.baseline if previous.page == line.page else 0
    if line.text[0].islower():  # the sentence continues, even past a figure
        return False
    if gap > _PARAGRAPH_GAP_RATIO * line_spacing * max(1, previous.size / (body_size or 1)):
        return True
    neighbours = [*paragraph[-2:-1], line] if gap > 0 else paragraph[-2:-1]
    same_column = [
        other.right for other in neighbours if abs(other.left - previous.left) < 4 * previous.size
    ]
    return _fits_first_word(line, max(same_column, default=previous.right) - previous.right)
