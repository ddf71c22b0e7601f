"""XML parsing with entities, external files and network access disabled."""

import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from knownet.errors import InputError

type Element = Any

_DECLARED = re.compile(rb"\s*<\?xml[^>]*?encoding=[\"']([\w.-]+)")


def get_declared_encoding(data: bytes) -> str | None:
    """Return the encoding in the XML declaration, or None if it is absent or Unicode."""
    match = _DECLARED.match(data[:200])
    return match[1].decode() if match and not match[1].lower().startswith(b"utf") else None


def iter_elements(text: str, location: str, *names: str) -> Iterator[tuple[str, Element]]:
    """Yield the local name and element of each closing tag in `names`, in any namespace.

    Each element is cleared after it is yielded, which bounds memory use on large files.
    """
    if "<!ENTITY" in text:
        raise InputError(f"{location} declares XML entities, which are not read; export it again")
    parser = etree.iterparse(
        io.BytesIO(text.lstrip().encode()),
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # CmapTools and yEd embed pictures as text
    )
    try:
        for _, element in parser:
            yield element.tag.rpartition("}")[2], element
            element.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{location} is not well-formed XML: {error.msg}; export it again"
        ) from error


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def get_required_attribute(element: Element, name: str, location: str) -> str:
    """Return the attribute `name` of `element`; raise InputError if it is missing."""
    if (value := element.get(name)) is None:
        raise InputError(
            f"{location}, line {element.sourceline}: "
            f"<{get_local_name(element)}> has no {name}; add one"
        )
    return str(value)
