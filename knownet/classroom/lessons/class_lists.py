"""The anonymised fluency lists of a class, and the table in which a teacher collects them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from knownet.errors import InputError, LimitError
from knownet.graphs.estimation.cooccurrence import estimate_conceptual
from knownet.graphs.estimation.lists import encode_lists
from knownet.graphs.estimation.methods import check_size
from knownet.io.files import Source
from knownet.io.tables.fluency import FluencyFormat, read_fluency
from knownet.io.tables.spelling import read_spelling
from knownet.studies.fluency import build_graph, clean_lists
from knownet.utils.formatting import format_count

MIN_LISTS, MAX_LISTS = 5, 500
COLLECTION_ITEM_COUNT = 45
COLLECTION_TABLE_PATH = "collection/class_lists.csv"
COLLECTION_TABLE_HEADER = ",".join(
    ["participant", *(f"item{position + 1}" for position in range(COLLECTION_ITEM_COUNT))]
)

# Lower-case and non-ASCII characters need no quoting in a shell or in Markdown.
_UNQUOTED_WORD = re.compile(r"[a-z\x80-\U0010ffff]+")


class ClassLists(NamedTuple):
    """Cleaned lists without participant labels, their input files, and notes for the teacher."""

    lists: list[list[str]]
    sources: list[Source]
    notes: list[str]


def load_class_lists(data: Any, spelling: Any, table_format: FluencyFormat) -> ClassLists:
    """Read and clean the lists in `data`, keeping only items that two participants named.

    That rule removes most typing errors and private remarks, and a name typed as an item.
    """
    corrections, spelling_sources = read_spelling(spelling, table_format.encoding)
    records, sources = read_fluency(data, table_format)
    if len(records) > MAX_LISTS:
        raise LimitError(
            f"lists has {len(records):,} lists, and a lesson's limit is {MAX_LISTS}; "
            "make the lesson once for each group"
        )
    if sources and table_format.layout is None and not any(x.participant for x in records):
        raise InputError(
            f"{sources[0].name} has no participant column, so names could be read as items; add "
            "the header participant,item1,item2, or give its --layout if it has no names"
        )
    records, _ = clean_lists(records, corrections)
    participant_items = {
        (record.participant or index, item)
        for index, record in enumerate(records)
        for item in record.responses
    }
    participant_counts = Counter(item for _, item in participant_items)
    lists = [
        items
        for record in records
        if (items := [str(item) for item in record.responses if participant_counts[item] > 1])
    ]
    if len(lists) < MIN_LISTS:
        raise InputError(
            f"lists has {format_count(len(lists), 'list')} with an item that another participant "
            f"also named, and the lesson needs {MIN_LISTS}; collect more lists"
        )
    encoded, nodes = encode_lists(lists)
    check_size(encoded, "conceptual")
    if not find_unquoted_edges(build_graph(nodes, encoded, estimate_conceptual(encoded))):
        raise InputError(
            f"the {len(lists)} lists give no link between two one-word items; collect more lists"
        )
    sources = [*sources, *spelling_sources]
    notes = [note for source in sources for note in source.notes]
    if omitted_count := sum(count == 1 for count in participant_counts.values()):
        notes.append(
            f"The lesson omits {format_count(omitted_count, 'item')} that only one participant "
            "named. --spelling merges plurals and typing errors."
        )
    return ClassLists(lists, sources, notes)


def find_unquoted_edges(graph: nx.Graph) -> list[tuple[str, str]]:
    """Return the sorted edges, in both directions, whose nodes need no quoting in a command."""
    words = filter(_UNQUOTED_WORD.fullmatch, graph)
    return sorted(graph.subgraph(words).to_directed().edges)


def build_wide_table(lists: Iterable[Sequence[str]]) -> pd.DataFrame:
    """Return a row for each of `lists`, with a serial number as its participant."""
    columns = zip_longest(*lists, fillvalue="")
    table = pd.DataFrame({f"item{number}": items for number, items in enumerate(columns, 1)})
    table.insert(0, "participant", range(1, len(table) + 1))
    return table
