"""Segmentation of prose into paragraphs, headings and sentences."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import sentencex

from knownet.io.documents.reader import Block
from knownet.text.citations import remove_citation_numbers
from knownet.text.dictionaries import is_known_word
from knownet.text.words import is_stop_word, split_words

_ENDS_SENTENCE = re.compile(r"[.!?…][\"'”’»)\]]*$")
_ENDS_MID_SENTENCE = re.compile(r"[,;:–—-]$")
_BULLET = re.compile(r"(?:[-*•–]|\d{1,2}[.)])\s+")
_HYPHENATED_WORD = re.compile(r"\b([^\W\d_]+)-\n([a-z]+)")
_QUOTES_AND_BRACKETS = re.compile(r"[\"“”«»`()\[\]]|(?<!\w)['‘’]|['‘’](?!\w)")
_INITIAL = re.compile(r"(?:^|\s)(?:[A-Z]|MM|Mme|Dr|Sra?)\.\s*$")  # as in M. Dupont
_MAX_QUOTATION_WORDS = 25  # a longer quotation is split into its sentences
_MAX_HEADING_WORDS = 12
_WINDOW_CHARACTERS = 8_000  # the time of sentencex grows with the square of the number of quotes


def iter_paragraphs(blocks: Sequence[Block], language: str = "en") -> Iterator[Block]:
    """Yield paragraphs without hard wrapping, with headings and list items as separate blocks.

    Citation numbers are removed.
    """
    width = max((len(line) for block in blocks for line in block.text.split("\n")), default=0)
    for block in blocks:
        text = remove_citation_numbers(block.text)
        lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
        is_unpunctuated = not any(
            line[0].islower() or _ENDS_SENTENCE.search(line) or _ENDS_MID_SENTENCE.search(line)
            for line in lines
        )
        pending_lines: list[str] = []
        for line, next_line in zip(lines, [*lines[1:], ""], strict=False):
            at_boundary = not pending_lines or bool(
                _ENDS_SENTENCE.search(pending_lines[-1]) or pending_lines[-1].endswith(":")
            )
            is_list_item = (bullet := _BULLET.match(line)) and (
                at_boundary or _BULLET.match(pending_lines[0])
            )
            is_standalone = at_boundary and _is_standalone_line(
                line, next_line, width, is_unpunctuated
            )
            if pending_lines and (is_list_item or is_standalone):
                yield _join_lines(pending_lines, block.heading, language)
                pending_lines = []
            if is_standalone and not bullet:
                yield Block(line, block.heading or _is_title_like(line, len(lines) == 1))
            elif is_standalone:
                yield _join_lines([line], block.heading, language)
            else:
                pending_lines.append(line)
        if pending_lines:
            yield _join_lines(pending_lines, block.heading, language)


def split_sentences(paragraph: str, language: str = "en") -> list[str]:
    """Return the sentences of `paragraph`.

    Examples
    --------
    >>> split_sentences("Dr. Okoye dated it to A.D. 410. It was wrong.")
    ['Dr. Okoye dated it to A.D. 410.', 'It was wrong.']
    """
    segments: list[str] = []
    for sentence in _iter_segments(paragraph, language):
        if language != "en" and segments and _INITIAL.search(segments[-1]):
            sentence = f"{segments.pop().rstrip()} {sentence.lstrip()}"
        is_long = sentence.count(" ") > _MAX_QUOTATION_WORDS
        segments += _split_quotation(sentence, language) if is_long else [sentence]
    return [sentence.strip() for sentence in segments if any(map(str.isalnum, sentence))]


def _iter_segments(paragraph: str, language: str) -> Iterator[str]:
    """Yield the segments of sentencex, which reads a long `paragraph` in overlapping windows."""
    start, pending = 0, ""
    while len(paragraph) - start > _WINDOW_CHARACTERS:
        window = paragraph[start : start + _WINDOW_CHARACTERS]
        segments = [part["text"] for part in sentencex.get_sentence_boundaries(language, window)]
        length = 0
        # The second half is read again, because a quotation in it may close after the window.
        for segment in segments[:-1]:
            if length >= _WINDOW_CHARACTERS // 2:
                break
            yield pending + segment
            pending, length = "", window.index(segment, length) + len(segment)
        if not length:  # the sentence continues
            length = window.rfind(" ", 0, _WINDOW_CHARACTERS // 2) + 1 or _WINDOW_CHARACTERS // 2
            pending += window[:length]
        start += length
    first, *others = sentencex.segment(language, paragraph[start:]) or [""]
    yield from (pending + first, *others)


def _split_quotation(sentence: str, language: str) -> list[str]:
    """Split `sentence` with its quotation marks masked, because sentencex never splits a quote."""
    starts = [0]
    for part in sentencex.get_sentence_boundaries(
        language, _QUOTES_AND_BRACKETS.sub(" ", sentence)
    )[1:]:
        first = part["start_index"] + len(part["text"]) - len(part["text"].lstrip())
        if sentence[first : first + 1].isupper():
            starts.append(max(sentence.rfind(" ", 0, first) + 1, starts[-1]))
    return [
        sentence[start:end] for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True)
    ]


def _is_standalone_line(line: str, next_line: str, width: int, is_unpunctuated: bool) -> bool:
    """Return whether the break after an unpunctuated `line` is deliberate and not wrapping."""
    if _ENDS_SENTENCE.search(line) or _ENDS_MID_SENTENCE.search(line) or line[0].islower():
        return False
    if not next_line:
        return True
    words = split_words(line)
    if (
        next_line[0].islower()
        or not words
        or (len(words) > 1 and _is_dangling_word(words[-1].form))
    ):
        return False
    next_word = next_line.split(" ", 1)[0]
    next_word_fits = len(line) + 1 + len(next_word) <= width
    # "The" or "It" has a capital only at the start of a sentence; a name has one anywhere.
    opens_sentence = next_word.istitle() and next_word.isalpha() and len(next_word) > 1
    opens_sentence = opens_sentence and is_stop_word(next_word)
    is_short = len(line) < 0.6 * width and len(words) <= _MAX_HEADING_WORDS
    is_title = _is_title_like(line, is_standalone=False)
    return (
        is_unpunctuated
        or (opens_sentence and is_title)
        or (next_word_fits and (is_short or is_title))
    )


def _is_dangling_word(form: str) -> bool:
    return form.islower() and is_stop_word(form)


def _is_title_like(line: str, is_standalone: bool) -> bool:
    words = [word.form for word in split_words(line) if not is_stop_word(word.form)]
    return len(words) <= _MAX_HEADING_WORDS // 2 and (
        is_standalone or not any(map(str.islower, words))
    )


def _join_lines(lines: list[str], heading: bool, language: str) -> Block:
    text = _HYPHENATED_WORD.sub(partial(_dehyphenate_word, language), "\n".join(lines)).replace(
        "\n", " "
    )
    bullet = _BULLET.match(text)
    return Block(text[bullet.end() :] if bullet and not heading else text, heading)


def _dehyphenate_word(language: str, match: re.Match[str]) -> str:
    """Return a word that was hyphenated at a line break, without the hyphen if it is known."""
    joined_word = match[1] + match[2]
    return joined_word if is_known_word(joined_word, language) else f"{match[1]}-{match[2]}"
