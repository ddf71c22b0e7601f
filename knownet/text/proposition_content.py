"""The content of propositions, by which they match across texts whose ids differ."""

import hashlib
import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from knownet.errors import InputError
from knownet.graphs.arrays import GraphArrays
from knownet.text.keys import normalize_key
from knownet.text.notation import parse_arguments
from knownet.utils.names import normalize_name

# A predicate precedes its bracket, or else is the first word after the opening one.
_PREDICATE = re.compile(r"([^()\[\],;]*[^\s()\[\],;])\s*[(\[]|^\s*[(\[]\s*([^\s()\[\],;]+)")


def get_notations(graph: GraphArrays) -> dict[str, str]:
    """Return the notation of each proposition in a graph of CI or CECI, by id.

    The result is empty for any other graph.
    """
    column = graph.node_data.get("proposition")
    if column is None:
        if {"memory_strength", "recall"} & graph.node_data.keys() and "kind" in graph.node_data:
            raise InputError(
                "the prior's nodes lack the attribute 'proposition', and ids do not identify "
                "propositions across texts; run its model again"
            )
        return {}
    return {str(node): str(text) for node, text in zip(graph.nodes, column, strict=True) if text}


def compute_content_keys(notations: Mapping[str, str], language: str = "en") -> dict[str, str]:
    """Return a digest of each proposition's predicates and arguments, in the order of `notations`.

    An embedded proposition counts by its content, and a concept by `normalize_key`.

    Examples
    --------
    >>> keys = compute_content_keys({"T1": "EAT(Wolves, deer)", "K7": "(eat wolf deer)"})
    >>> keys["T1"] == keys["K7"]
    True
    """
    arguments, keys = _resolve_arguments(notations), dict[str, str]()
    try:
        order = list(
            TopologicalSorter(
                {name: [a for a, is_id in items if is_id] for name, items in arguments.items()}
            ).static_order()
        )
    except CycleError as error:
        raise InputError(f"the proposition {error.args[1][0]} embeds itself") from None
    for name in order:
        predicates = [normalize_name(a or b) for a, b in _PREDICATE.findall(notations[name])]
        parts = [keys[a] if is_id else normalize_key(a, language) for a, is_id in arguments[name]]
        keys[name] = hashlib.sha256(repr((predicates, parts)).encode()).hexdigest()
    return {name: keys[name] for name in notations}


def list_concepts(notations: Mapping[str, str]) -> dict[str, set[str]]:
    """Return the concepts among each proposition's own arguments."""
    return {
        name: {argument for argument, is_id in arguments if not is_id}
        for name, arguments in _resolve_arguments(notations).items()
    }


def _resolve_arguments(notations: Mapping[str, str]) -> dict[str, list[tuple[str, bool]]]:
    """Return each proposition's arguments, each with whether it is the id of a proposition."""
    ids = {name.casefold(): name for name in notations if name[-1:].isdigit()}
    ids |= {name: name for name in notations}

    def resolve_argument(name: str, literal: bool) -> tuple[str, bool]:
        embedded_id = None if literal else ids.get(name) or ids.get(name.casefold())
        return embedded_id or name, embedded_id is not None

    return {
        name: [resolve_argument(*argument) for argument in parse_arguments(notation)]
        for name, notation in notations.items()
    }
