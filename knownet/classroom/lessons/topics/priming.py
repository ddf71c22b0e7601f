"""Spreading activation and priming, after Collins and Loftus (1975)."""

from typing import Any

import networkx as nx
import pandas as pd

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet, find_top_labels
from knownet.graphs import metrics
from knownet.graphs.spreading import spread

_STEP_COUNT, _LONG_STEP_COUNT = 4, 500
# Model-written. Each entry is a word, its x and y in the figure, and its neighbors.
_WORDS = """
    lion 0 6 tiger cat zoo; tiger 1.6 7 stripes cat; stripes 3.2 7 zebra; zebra 3.2 5.8 zoo horse
    zoo 1.3 4.6; cat 0 3.4 dog milk; dog 0 1.8 bone; bone 0 0.2 doctor; horse 4.6 5 cow grass
    cow 3.2 3.8 milk grass; milk 1.8 2.6 butter white; butter 3.4 2.2 bread
    bread 4.8 2.9 knife; knife 4.9 1.3 blood; grass 6 4.2 green; green 6 6 tree; tree 7.6 7 wood
    wood 9.2 6 fire; fire 9.2 3.8 red hot; red 7.4 3 blood green; blood 6.4 0.4 doctor
    doctor 3 -0.6 nurse; nurse 1.6 0.5 white; white 3.2 1; hot 9.2 1.8 cold; cold 8.4 0.2 blood
"""
# A related prime, its target, a prime two links from the target, and an unrelated prime.
_TRIALS = (
    ("tiger", "stripes", "lion", "knife"),
    ("milk", "butter", "cow", "wood"),
    ("doctor", "nurse", "blood", "zebra"),
    ("cat", "dog", "tiger", "hot"),
    ("fire", "hot", "wood", "zoo"),
    ("green", "tree", "grass", "dog"),
)


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on one target after three primes, and in a rewired graph."""
    source_graph = _build_association_graph(sheet)
    graph = sheet.add_graph("words.gexf", "a network of associations", source_graph)
    rewired_graph = sheet.add_graph(
        "shuffled.gexf", "its links shuffled", sheet.rewire_graph(source_graph)
    )
    prime, target, mediated_prime, unrelated_prime = sheet.choose(_TRIALS)
    weights = {word: int(attributes["weight"]) for word, attributes in source_graph[prime].items()}

    sheet.start_part("By hand", "One step of spreading", 8)
    sheet.add_text("""People recognise a word, the **target**, faster after a related one, the
        **prime**. One explanation is that **activation**, a readiness to come to mind, flows along
        links in memory. In each step, every word keeps half of its activation. It shares the other
        half among the words linked to it, in proportion to the links' strengths, or
        **weights**.""")
    sheet.add_figure(
        f"`words.gexf`. Thicker links weigh more. Your target is **{target}**.",
        figures.draw_labeled_graph(source_graph, target, 225),
    )
    sheet.add_table([f"Link from {prime} to", *weights], ["Weight", *weights.values()])
    sheet.ask_number(
        f"{target} after one step",
        f"**{prime}** starts with 100, all others with 0. How much has **{target}** a step later?",
        _compute_final_activation(graph, prime, 1)[target],
        1,
        "Only half of the 100 leaves. The target's part of that is its weight over the sum of "
        "the weights in the table.",
    )

    primes = {"related": prime, "indirect": mediated_prime, "unrelated": unrelated_prime}
    activations = {
        output_name: _compute_final_activation(graph, word, _STEP_COUNT)[target]
        for output_name, word in primes.items()
    }
    sheet.start_part("Predict", "Which prime helps?", 5)
    sheet.ask_prediction(
        f"""how active will **{target}** be {_STEP_COUNT} steps after the
        prime **{prime}**, after **{mediated_prime}**, and after **{unrelated_prime}**? Guess three
        numbers.""",
        f"{', '.join(f'{value:.1f}' for value in activations.values())}. Distance matters most.",
    )

    sheet.start_part("Run", "Three primes, one target", 17)
    sheet.add_commands(
        *(
            f"spread words.gexf --start {w} --steps {_STEP_COUNT} --out {o}"
            for o, w in primes.items()
        )
    )
    sheet.add_text("""Each folder has `nodes.csv`, whose column `activation` holds the last step,
        and `report.html`, where you can play the steps.""")
    for output_name, word in primes.items():
        _ask_target_activation(
            sheet, target, f"after **{word}**", output_name, activations[output_name]
        )
    sheet.ask_open_question(
        f"**Notice** that **{mediated_prime}** has no link to **{target}**. How does it prime it?",
        f"""Through {" and ".join(nx.common_neighbors(graph, mediated_prime, target))}. This is
        called mediated priming. It needs two steps to begin.""",
        1,
    )
    decay = sheet.choose([0.1, 0.15, 0.2, 0.25, 0.3])
    sheet.add_text("**Try** letting a share of all activation fade in each step, and waiting long:")
    sheet.add_commands(
        f"spread words.gexf --start {prime} --steps {_STEP_COUNT} --decay {decay} --out fading",
        f"spread words.gexf --start {unrelated_prime} --steps {_LONG_STEP_COUNT} --out late",
    )
    sheet.ask_number(
        "Total activation with decay",
        "What *Total activation* does the first of these commands print?",
        _compute_final_activation(graph, prime, _STEP_COUNT, decay=decay).sum(),
        1,
        "Check --decay and --steps. Each step multiplies the total by one minus the decay.",
    )
    final_activation = _compute_final_activation(graph, unrelated_prime, _LONG_STEP_COUNT)
    sheet.ask_word(
        "Most active in the end",
        f"Which word is the most active after {_LONG_STEP_COUNT} steps?",
        find_top_labels(final_activation),
        "Read the first word after Most active, in the run that writes the folder late.",
    )

    null_activation = _compute_final_activation(rewired_graph, prime, _STEP_COUNT)[target]
    sheet.start_null_model_part(
        "Meaning, or just many links?",
        8,
        """A word with many links might gain from any prime. So in `shuffled.gexf` each word has as
        many links as before, but to random partners.""",
    )
    sheet.add_commands(f"spread shuffled.gexf --start {prime} --steps {_STEP_COUNT} --out chance")
    _ask_target_activation(
        sheet, target, f"after **{prime}**, with shuffled links", "chance", null_activation
    )
    sheet.ask_open_question(
        "Compare Q7 with Q2, and with a classmate's Q7. Why is one shuffle not enough?",
        f"""Here {null_activation:.1f} against {activations["related"]:.1f}. Most shuffles leave
        little priming, but some put the two words together by luck. A null model is a distribution:
        collect the class's values, if the sheets differ.""",
    )
    sheet.set_key_figure(
        f"Activation of *{target}* after {_STEP_COUNT} steps.",
        figures.draw_bar_chart(
            "Priming",
            [*primes.values(), f"{prime}, shuffled"],
            {"": [*activations.values(), null_activation]},
        ),
    )
    _add_gephi_part(sheet, graph, final_activation)
    _add_student_data_part(sheet)


def _build_association_graph(sheet: Sheet) -> nx.Graph:
    graph = nx.Graph()
    for entry in _WORDS.strip().replace("\n", ";").split(";"):
        word, x, y, *neighbors = entry.split()
        graph.add_node(word, x=1.3 * float(x), y=float(y))
        graph.add_weighted_edges_from(
            (word, neighbor, sheet.choose(range(1, 8))) for neighbor in neighbors
        )
    return graph


def _compute_final_activation(
    graph: nx.Graph, prime: str, steps: int, **parameters: Any
) -> pd.Series:
    table = spread(graph, {prime: 100}, steps=steps, **parameters)
    return table.tail(len(graph)).set_index("node")["activation"]


def _ask_target_activation(
    sheet: Sheet, target: str, condition: str, output_name: str, value: float
) -> None:
    sheet.ask_number(
        f"{target} in the folder {output_name}",
        f"What is the activation of **{target}** {condition}? See `{output_name}/nodes.csv`.",
        value,
        1,
        f"In {output_name}/nodes.csv, read the target's row, and the column activation, not peak.",
    )


def _add_gephi_part(sheet: Sheet, graph: nx.Graph, final_activation: pd.Series) -> None:
    strength = metrics.strength(graph)
    sheet.start_gephi_part(
        "Where activation ends up",
        14,
        gephi.describe_open("words.gexf"),
        gephi.describe_statistic("Avg. Weighted Degree"),
        gephi.describe_sort("Nodes", "Weighted Degree"),
        alternative="run this, and sort `measured/nodes.csv` by `strength`, which is the same "
        "thing:",
        introduction="A word's **weighted degree** is the sum of its links' weights.",
    )
    sheet.add_commands("metrics words.gexf --random 0 --out measured")
    sheet.ask_number(
        "Largest weighted degree",
        "What is the largest weighted degree of any word in `words.gexf`?",
        max(strength.values()),
        0,
        "Use the sum of the weights (Weighted Degree, or strength), not the number of links.",
    )
    sheet.ask_open_question(
        "Compare the top of that list with Q6. What is left of the prime after a long time?",
        f"""Nothing. Activation settles in proportion to weighted degree, whatever the prime, so
        *{final_activation.idxmax()}* leads. Priming is a passing state.""",
    )


def _add_student_data_part(sheet: Sheet) -> None:
    sheet.start_student_data_part(
        "Prime yourself",
        13,
        "my_words.csv",
        """source,target,weight
        school,teacher,3
        school,book,2
        school,bus,1
        teacher,book,1""",
        """Write down the first three words that *school* brings to your mind, then three
        for each of those, and so on, up to about 25 links. Put them in `my_words.csv` in place of
        the examples, keeping the first line. Give a first thought the weight 3, a second 2, and a
        third 1. Use small letters throughout: *Bus* and *bus* would be two words.""",
        "spread my_words.csv --undirected --start school --steps 4",
    )
    sheet.ask_open_question(
        "Play `mine/report.html`. Which word with no link to *school* is primed most, and why?",
        "Look for a word that several routes reach, or one heavy route with few branches.",
    )
