"""The tables, panels, timeline and display of a memory run."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display, Mention, Passage
from knownet.core.panels import Panel, TablePanel
from knownet.graphs.arrays import GraphArrays, to_object_array
from knownet.graphs.timeline import Timeline, choose_frame_count, select_frame_steps
from knownet.models.memory.documents import DocumentBatch, Section
from knownet.models.memory.memory import Memory
from knownet.models.memory.network import WorkingMemory
from knownet.text.vocabulary import PARAGRAPH_END, Vocabulary
from knownet.utils.formatting import format_names

REFERENCE = (
    "Dragoni, Tascini, Lella & Giordano (2004). Knowledge extraction using dynamical updating of "
    "representation. ROMAND 2004, 86–94."
)
_MAX_PASSAGE_CHARACTERS, _MAX_TOTAL_CHARACTERS = 600, 300_000
_MAX_PANEL_ROWS = 200


def summarize_step(working_memory: WorkingMemory, new_link_count: int) -> dict[str, object]:
    """Return the row of ``steps`` for a document that added `new_link_count` long-term links."""
    link_count = len(working_memory.links.source)
    return {
        "document": working_memory.section.name,
        "working_nodes": len(working_memory.links.words),
        "working_edges": link_count,
        "known_share": (link_count - new_link_count) / max(link_count, 1),
    }


def summarize_memory(memory: Memory) -> dict[str, object]:
    """Return the row of ``learners`` for `memory`."""
    info = memory.info()
    sizes = {name: info[name] for name in ("documents", "nodes", "edges")}
    return sizes | {"mean_degree": 2 * info["edges"] / max(info["nodes"], 1)}


def build_tables(history: Sequence[WorkingMemory], words: list[str]) -> dict[str, pd.DataFrame]:
    """Return ``activation``: each word's degree k in working memory, divided by the maximum."""
    if not history:
        return {}
    degrees = [1 + working_memory.degree for working_memory in history]
    word_ids = np.concatenate([working_memory.links.words for working_memory in history])
    columns = {
        "step": np.repeat(np.arange(1, len(history) + 1), [len(degree) for degree in degrees]),
        "node": to_object_array(words)[word_ids],
        "activation": np.concatenate([degree / degree.max() for degree in degrees]),
    }
    return {"activation": pd.DataFrame(columns)}


def build_panels(memory: Memory, history: Sequence[WorkingMemory]) -> list[Panel]:
    """Return the associations of the hubs and, if there are any, the retrieved words."""
    words, hubs = memory.state.vocabulary.words, memory.info()["hubs"]
    associations = [", ".join(memory.associate(hub, 6)["word"]) for hub in hubs]
    table = pd.DataFrame({"word": hubs, "brings to mind": associations})
    panels: list[Panel] = [TablePanel("Associations", "Of the strongest words, at the end.", table)]
    history = history[:_MAX_PANEL_ROWS]
    retrieved = [", ".join(words[i] for i in step.retrieved_words[:8]) for step in history]
    if any(retrieved):
        names = [step.section.name for step in history]
        table = pd.DataFrame({"document": names, "retrieved": retrieved})
        caption = "Words that long-term memory added to a document that does not have them."
        panels.append(TablePanel("Brought to mind", caption, table))
    return panels


def build_growth_timeline(graph: GraphArrays) -> Timeline:
    """Return the growth of the working memory `graph`: in step j, word j draws its links."""
    word_count = len(graph.nodes)
    steps = select_frame_steps(word_count, choose_frame_count(word_count + len(graph.source)))
    frames = []
    for previous_step, step in zip([0, *steps], steps, strict=False):
        frame = graph.with_links(graph.source < step)
        degree = np.bincount(np.concatenate([frame.source, frame.target]), minlength=word_count)
        activation = np.zeros(word_count)
        activation[frame.target[frame.source >= previous_step]] = 0.5
        activation[previous_step:step] = 1
        data = {**graph.node_data, "strength": degree.astype(float), "activation": activation}
        frames.append(replace(frame, node_data=data))
    return Timeline.from_frames(frames, steps)


def build_input_notes(batch: DocumentBatch) -> list[str]:
    """Return a note for each skipped document, and one for the repeats."""
    notes = [f"Skipped: {message}" for message in batch.skipped]
    if batch.repeats:
        notes.append(f"Not counted twice: {len(batch.repeats):,} repeated documents.")
    return notes


def describe_sections(sections: Sequence[Section]) -> list[str]:
    """Return a note on the documents that are read in several sections, if there are any."""
    names = [section.document.name for section in sections if section.position == 2]
    return [f"Long, and so read in sections: {format_names(names)}."] if names else []


def build_display(title: str, passages: list[Passage], replayed_name: str) -> Display:
    """Return the display of a run that replays the working memory of document `replayed_name`."""
    subtitle = "Working memory grows: each word in turn draws its links"
    return Display(
        title=title,
        subtitle="Long-term memory, learned a document at a time",
        step="document",
        learner="reader",
        passages=passages,
        charts={
            "working_nodes": Chart("Words in working memory", "Read or retrieved."),
            "known_share": Chart("Links already known", "The share of working memory's links."),
        },
        timelines={"working_memory": Display(replayed_name, subtitle, "word", reference=REFERENCE)},
        reference=REFERENCE,
    )


def build_passages(
    batch: DocumentBatch, sections: Sequence[Section], vocabulary: Vocabulary
) -> list[Passage]:
    """Return each document's name and opening, with its words marked.

    A later section of a long document is shown as its first content words.
    """
    max_length = min(_MAX_PASSAGE_CHARACTERS, _MAX_TOTAL_CHARACTERS // len(sections))
    phrases = sorted(vocabulary.phrases, key=len, reverse=True)
    pattern = re.compile("|".join([*(rf"\b{re.escape(p)}\b" for p in phrases), r"\w+"]), re.I)
    passages, documents = [], iter(batch.documents)
    for index, section in enumerate(sections):
        if section.position == 1:
            text = " ".join(" ".join(next(documents).paragraphs[:50])[: 2 * max_length + 2].split())
        else:
            text = ", ".join(vocabulary.words[i] for i in section.tokens if i != PARAGRAPH_END)
        text = text if len(text) <= max_length else text[:max_length].rpartition(" ")[0] + " …"
        text = f"{section.name}: {text}"
        mentions = tuple(
            Mention(match.start(), match.end(), match[0].lower())
            for match in pattern.finditer(text, len(section.name))
            if match[0].lower() in vocabulary.numbers
        )
        passages.append(Passage(text, mentions, index))
    return passages
