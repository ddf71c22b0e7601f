"""The content words of independent paragraphs, for models that need no propositions."""

from collections.abc import Iterable, Iterator

from knownet.io.files import PathLike
from knownet.text.parser.concepts import ConceptAssigner
from knownet.text.parser.pipeline import resolve_pipeline_language
from knownet.text.parser.tree import iter_sentences


def iter_content_words(
    paragraphs: Iterable[str], parser: PathLike, phrases: Iterable[str] = ()
) -> Iterator[list[str]]:
    """Yield the node keys of each paragraph in reading order. Pronouns are left out."""
    language, paragraphs, phrases = (
        resolve_pipeline_language(parser),
        list(paragraphs),
        list(phrases),
    )
    sentences = iter_sentences(paragraphs, parser)
    sentence = next(sentences, None)
    for index, paragraph in enumerate(paragraphs):
        assigner = ConceptAssigner([paragraph], language, phrases)
        words: list[str] = []
        while sentence is not None and sentence.paragraph == index:
            assigner.assign_concepts(sentence)
            words += [token.concept for token in sentence.tokens if token.concept]
            sentence = next(sentences, None)
        yield words
