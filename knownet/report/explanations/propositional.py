"""The explanation of a CI or CECI run, with English sentences in place of notation."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from knownet.core.display import Mention, Passage
from knownet.core.panels import Panel, TablePanel, TextPanel
from knownet.core.result import Result
from knownet.graphs.arrays import Floats
from knownet.models.propositional.learner import PropositionReader
from knownet.models.propositional.network import Cycle, PropositionNetwork
from knownet.models.propositional.outcomes import (
    evaluate_contradictions,
    find_misconceptions,
    find_retained_misconceptions,
)
from knownet.report.explanations.english import word_propositions
from knownet.report.explanations.explanation import Explanation, quote_label
from knownet.text.propositions import Propositions
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """State what is recalled best, and the outcome of a misconception or contradiction."""
    reader = cast(PropositionReader[Any, PropositionNetwork, Any], result.learner)
    network, text, recall = reader.network, reader.text, reader.compute_recall_values()
    wordings = word_propositions(text)
    labels: dict[Hashable, str] = dict(zip(text.ids, wordings, strict=True))
    labels |= {
        f"Y {unit.id}": f"Inferring {quote_label(wording)}"
        for unit, wording in zip(text.units, wordings, strict=True)
        if unit.premises and f"Y {unit.id}" not in text.index
    }
    concepts = {str(key).casefold(): key for key in network.nodes.keys if key not in labels}
    passages = [
        _add_mentions(
            passage, [text.ids[i] for i in cycle if text.units[i].kind == "T"], labels, concepts
        )
        if any(text.units[i].cells["sentence"] for i in cycle)
        else _join_wordings(passage, [text.ids[i] for i in cycle], labels, concepts)
        for passage, cycle in zip(text.passages, text.cycles, strict=True)
    ]
    reading_count = -(-len(network.cycles) // len(passages))
    return Explanation(
        [
            _describe_reading(network, recall, wordings),
            *_describe_misconceptions(network, recall, wordings),
            _describe_contradictions(network, wordings),
        ],
        [_rewrite_panel(panel, text, passages, labels) for panel in result.learner.panels()],
        labels,
        {text.ids[i]: "misconception" for i in find_misconceptions(text)},
        (passages * reading_count)[: len(network.cycles)],
        {cycle.step: _list_working_memory(cycle, text) for cycle in network.cycles},
    )


def _describe_reading(network: PropositionNetwork, recall: Floats, wordings: list[str]) -> str:
    read = network.get_read_indices()
    sentence = (
        f"The reader took in {format_count(len(read), 'proposition')} in "
        f"{format_count(len(network.cycles), 'cycle')}"
    )
    if not read or recall[read].max() <= 0:
        return f"{sentence}, and recalls none."
    return f"{sentence}, and best recalls {quote_label(wordings[read[recall[read].argmax()]])}."


def _describe_misconceptions(
    network: PropositionNetwork, recall: Floats, wordings: list[str]
) -> list[str]:
    """Return a sentence on the first misconception that has been read, if there is one."""
    text, read = network.nodes.text, set(network.get_read_indices())
    retained = {
        i: is_kept for i, is_kept in find_retained_misconceptions(text, recall).items() if i in read
    }
    if not retained:
        return []
    index, is_kept = next(iter(retained.items()))
    rival = max(find_misconceptions(text)[index], key=lambda j: recall[j])
    sentence = (
        f"The misconception {quote_label(wordings[index])} "
        f"{'survived' if is_kept else 'did not survive'}: its recall is {recall[index]:.2f}, "
        f"against {recall[rival]:.2f} for {quote_label(wordings[rival])}"
    )
    if len(retained) > 1:
        sentence += f" (in all, {sum(retained.values()):,} of {len(retained):,} survived)"
    return [f"{sentence}."]


def _describe_contradictions(network: PropositionNetwork, wordings: list[str]) -> str:
    """Return a sentence on the contradictions, or on the slowest cycle if there are none."""
    outcomes = evaluate_contradictions(network)
    if not outcomes:
        slowest = network.cycles[int(np.argmax([cycle.iterations for cycle in network.cycles]))]
        return (
            f"Integration took longest in cycle {slowest.step:,}, with "
            f"{format_count(slowest.iterations, 'iteration')}."
        )
    if len(outcomes) > 1:
        detected_count = sum(outcome.detected for outcome in outcomes)
        return f"The reader noticed {detected_count:,} of {len(outcomes):,} contradictions."
    (outcome,), text = outcomes, network.nodes.text
    verb = "noticed" if outcome.detected else "did not notice"
    if find_misconceptions(text):
        return f"The reader {verb} the contradiction in cycle {outcome.step:,}."
    first, second = (quote_label(wordings[text.index[name]]) for name in outcome[1:3])
    return f"In cycle {outcome.step:,} the reader {verb} that {second} contradicts {first}."


def _list_working_memory(cycle: Cycle, text: Propositions) -> dict[Hashable, str]:
    groups = {"new": cycle.new, "carried over": cycle.carried, "reinstated": cycle.reinstated}
    return {text.ids[i]: reason for reason, indices in groups.items() for i in indices}


def _add_mentions(
    passage: Passage,
    ids: Sequence[str],
    labels: Mapping[Hashable, str],
    concepts: Mapping[str, Hashable],
) -> Passage:
    """Return `passage` with a mention of each proposition in `ids`, and of each concept."""
    mentions, mentioned = list(passage.mentions), {mention.node for mention in passage.mentions}
    for name in ids:
        if name not in mentioned:
            label = labels[name]
            start = max(map(passage.text.find, (label, label[:1].lower() + label[1:])))
            span = (start, start + len(label)) if start >= 0 else (0, 0)
            mentions.append(Mention(*span, name))
    for match in re.finditer(r"\w+", passage.text) if concepts else ():
        word = match[0].casefold()
        if (node := concepts.get(word, concepts.get(word.removesuffix("s")))) is not None:
            mentions.append(Mention(match.start(), match.end(), node))
    return replace(passage, mentions=tuple(mentions))


def _join_wordings(
    passage: Passage,
    ids: Sequence[str],
    labels: Mapping[Hashable, str],
    concepts: Mapping[str, Hashable],
) -> Passage:
    """Return a passage with one sentence per proposition, for a cycle that has no sentence."""
    text, mentions = "", []
    for name in ids:
        mentions.append(Mention(len(text), len(text) + len(labels[name]), name))
        text += labels[name] + (" " if labels[name].endswith((".", "!", "?")) else ". ")
    joined = replace(passage, text=text.rstrip(), mentions=tuple(mentions))
    return _add_mentions(joined, ids, labels, concepts)


def _rewrite_panel(
    panel: Panel, text: Propositions, passages: list[Passage], labels: Mapping[Hashable, str]
) -> Panel:
    """Return `panel` with wordings in place of ids and notation."""
    if isinstance(panel, TextPanel):
        spans = {
            (step, old.start, old.end): {"start": new.start, "end": new.end}
            for step, (original, worded) in enumerate(zip(text.passages, passages, strict=True), 1)
            for old, new in zip(original.mentions, worded.mentions, strict=False)
        }
        shades = [shade._replace(**spans.get(shade[:3], {})) for shade in panel.shades]
        flags = {
            step: re.sub(
                r"[^\s:]+", lambda m: quote_label(labels[m[0]]) if m[0] in labels else m[0], flag
            )
            for step, flag in panel.flags.items()
        }
        return replace(panel, shades=shades, flags=flags)
    if not isinstance(panel, TablePanel):
        return panel
    table = panel.table.copy()
    if {"id", "proposition"} <= set(table):
        table["proposition"] = table["id"].map(labels)
    for name in table.columns.intersection(["first", "second"]):
        table[name] = table[name].map(labels)
    for name in table.columns.intersection(["new", "carried", "reinstated"]):
        table[name] = [
            " · ".join(labels.get(key, key) for key in keys.split()) for keys in table[name]
        ]
    return replace(panel, table=table)
