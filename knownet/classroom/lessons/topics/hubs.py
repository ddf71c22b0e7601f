"""Preferential attachment (Barabási and Albert, 1999) against growth without preference."""

import networkx as nx
import numpy as np

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet
from knownet.graphs import metrics
from knownet.graphs.arrays import Ints, to_graph_arrays
from knownet.graphs.timeline import Timeline
from knownet.io.graphs.gexf.writer import write_timeline
from knownet.plot import styles

_FIGURE_NODE_COUNT, _TIMELINE_NODE_COUNT = 7, 80


def grow_graph(node_count: int, is_preferential: bool, rng: np.random.Generator) -> nx.Graph:
    """Grow a triangle by linking each new node to two others, chosen by degree or uniformly."""
    graph = nx.cycle_graph([1, 2, 3])
    # With preferential attachment, each node is listed once per incident edge.
    candidates = [1, 2, 3] * (1 + is_preferential)
    for new_node in range(4, node_count + 1):
        targets: set[int] = set()
        while len(targets) < 2:
            targets.add(candidates[int(rng.random() * len(candidates))])
        graph.add_edges_from((new_node, target) for target in sorted(targets))
        candidates += [new_node, new_node, *sorted(targets)] if is_preferential else [new_node]
    return graph


def fill_sheet(sheet: Sheet) -> None:
    """Add questions that compare the degrees under preferential and uniform attachment."""
    node_count = sheet.choose(range(300, 401))
    grown_graph = grow_graph(node_count, True, sheet.rng)
    preferential = sheet.add_graph("preferential.gexf", "grown with preference", grown_graph)
    uniform = sheet.add_graph(
        "uniform.gexf", "grown without", grow_graph(node_count, False, sheet.rng)
    )
    initial_graph = styles.apply_node_styles(
        to_graph_arrays(grown_graph.subgraph(range(1, _TIMELINE_NODE_COUNT + 1)).copy()), None
    )
    steps = range(3, _TIMELINE_NODE_COUNT + 1)
    frames = [initial_graph.with_nodes(np.array(initial_graph.nodes) <= step) for step in steps]
    timeline_path = sheet.register_file(
        "growth.gexf", f"the first {_TIMELINE_NODE_COUNT} words arriving"
    )
    write_timeline(Timeline.from_frames(frames, steps), timeline_path)
    _add_manual_part(sheet, grown_graph)
    max_degree = {graph: max(metrics.degree(graph).values()) for graph in (preferential, uniform)}

    sheet.start_part("Predict", "How rich do the rich get?", 5)
    sheet.ask_prediction(
        f"""when the network has grown to {node_count} words, what will be the degree of the typical
        word, and of the best-linked one? Will that be an early word, or a late one?""",
        f"""The median degree is {np.median([k for _, k in preferential.degree]):.0f}, the mean just
        under 4 and the largest {max_degree[preferential]}, that of word
        {max(preferential, key=preferential.degree)}. Early words have had more chances, and each
        link won raises the next chance.""",
        2,
    )

    sheet.start_part("Run", "Find the hubs", 12)
    sheet.add_commands("metrics preferential.gexf --random 0 --out rich")
    sheet.ask_number(
        "Mean degree",
        "What is the mean degree?",
        metrics.summary(preferential)["degree"],
        2,
        "Every link has two ends. Read the row Mean degree.",
        tolerance=0.01,
    )
    sheet.add_text("""Open `rich/nodes.csv`, and sort it by the column `degree`, largest first. A
        word's `Label` is its number in order of arrival. A **hub** has far more links than
        most.""")
    _ask_max_degree(sheet, "preferential.gexf", "rich", max_degree[preferential])
    sheet.ask_number(
        "Words with two links",
        "How many words still have only the two links that they came with? Select those cells "
        "of `degree`, and the spreadsheet counts them at the bottom of its window.",
        metrics.degree_distribution(preferential)[2],
        0,
        "In rich/nodes.csv, filter the column degree for the smallest value, and count the rows.",
    )
    sheet.ask_open_question(
        "**Notice** the labels of the ten best-linked words. What do they share? Is the mean "
        "degree a good description of this network?",
        """Most came early. The mean misleads: about half of the words have the least possible
        degree, and a few have many times the mean.""",
    )

    sheet.start_null_model_part(
        "Is it preference, or just age?",
        12,
        """Early words have more time to collect links under any rule. So `uniform.gexf` grew in
        the same way, except that each earlier word was equally likely to be chosen.""",
    )
    sheet.add_commands("metrics uniform.gexf --random 0 --out even")
    _ask_max_degree(sheet, "uniform.gexf", "even", max_degree[uniform])
    path_lengths = [metrics.average_path_length(graph) for graph in (preferential, uniform)]
    sheet.ask_number(
        "Path length saved by preference",
        """Both commands printed a **path length**, the mean number of links between two words.
        Subtract that of `preferential.gexf` from that of `uniform.gexf`.""",
        path_lengths[1] - path_lengths[0],
        2,
        "Take the path length of uniform.gexf minus that of preferential.gexf, with all their "
        "decimals.",
        tolerance=0.016,
    )
    sheet.ask_open_question(
        "The two networks have equally many words and links. What does preference add to age?",
        f"""Age alone gives a largest degree of {max_degree[uniform]}; with preference it is
        {max_degree[preferential]}. Hubs shorten paths, because many routes can pass through
        them.""",
    )
    sheet.set_key_figure(
        "On logarithmic axes, preference gives a long, nearly straight tail.",
        figures.draw_line_chart(
            "Words with at least this degree",
            "Degree",
            {
                "preferential": _compute_degree_tail(preferential),
                "uniform": _compute_degree_tail(uniform),
            },
            ([2, 5, 10, 20, 50], [1, 10, 100]),
            "log",
        ),
    )
    _add_gephi_part(sheet, preferential)
    _add_student_data_part(sheet)


def _ask_max_degree(sheet: Sheet, filename: str, output_name: str, degree: int) -> None:
    sheet.ask_number(
        f"Largest degree in {filename}",
        f"What is the largest degree in `{filename}`? It is in `{output_name}/nodes.csv`.",
        degree,
        0,
        f"Sort {output_name}/nodes.csv by degree, as numbers. Give the degree, not the word's "
        "label.",
    )


def _add_manual_part(sheet: Sheet, grown_graph: nx.Graph) -> None:
    subgraph = nx.Graph(grown_graph.subgraph(range(1, _FIGURE_NODE_COUNT + 1)))
    for node, (x, y) in nx.circular_layout(sorted(subgraph)).items():
        subgraph.nodes[node].update(x=x, y=y)
    word = max(subgraph, key=subgraph.degree)
    sheet.start_part("By hand", "The rich get richer", 8)
    sheet.add_text("""A child learns words one at a time, and links each new word to two that it
        knows. A word's **degree** is its number of links. Under **preferential attachment**, the
        chance that a word is chosen is its degree, divided by the sum of all words' degrees.
        That gives a number between 0 and 1, such as 0.15.""")
    sheet.add_figure(
        f"The first {_FIGURE_NODE_COUNT} words, numbered as they arrived.",
        figures.draw_labeled_graph(subgraph, word, 170, width=300),
    )
    sheet.ask_number(
        f"Degree of word {word} in the picture",
        f"What is the degree of word {word} in the picture?",
        subgraph.degree(word),
        0,
        "Count the lines that touch the marked word in the picture, not in the files.",
    )
    sheet.ask_number(
        "Chance of the next link",
        f"Word {_FIGURE_NODE_COUNT + 1} arrives. What is the chance that its first link goes to "
        f"word {word}?",
        subgraph.degree(word) / (2 * len(subgraph.edges)),
        2,
        "Add up all the degrees, which is twice the number of links, and divide by that sum.",
    )


def _add_gephi_part(sheet: Sheet, preferential: nx.Graph) -> None:
    hub_degree = sheet.choose(range(10, 15))
    sheet.start_gephi_part(
        "See the hubs, and take them away",
        15,
        gephi.describe_open("preferential.gexf", show_labels=False),
        gephi.describe_appearance("Nodes", "Size", "Ranking", "Degree", ", set the sizes 8 and 80"),
        f"""In the **Filters** panel, open **Library → Topology**, drag **Degree Range** onto *Drag
        filter here*, and select it. Click the number left of the slider, type {hub_degree} and
        press Enter. Press **Filter**. The **Context** panel counts the nodes that remain: that is
        Q8.""",
        f"Set the range to 2 to {hub_degree - 1}, which hides the hubs. "
        + gephi.describe_statistic("Connected Components"),
        gephi.describe_timeline("growth.gexf") + " When can you first tell the future hubs?",
        alternative="sort `rich/nodes.csv` by `degree`, and count rows.",
    )
    sheet.ask_number(
        f"Words of degree {hub_degree} or more",
        f"How many words in `preferential.gexf` have a degree of {hub_degree} or more?",
        sum(degree >= hub_degree for _, degree in preferential.degree),
        0,
        "Include the words whose degree is exactly the limit, and count nodes, not edges.",
    )
    non_hubs = preferential.subgraph(
        node for node, degree in preferential.degree if degree < hub_degree
    )
    sheet.ask_open_question(
        """**Try** adding up the degrees of those hubs, and compare the sum with the number of
        links. What would happen to the network without them?""",
        f"""They add up to {sum(k for _, k in preferential.degree if k >= hub_degree)}, against
        {len(preferential.edges)} links. Without its {len(preferential) - len(non_hubs)} hubs the
        network has lost {1 - len(non_hubs.edges) / len(preferential.edges):.0%} of its links, and
        falls into {len(metrics.components(non_hubs))} pieces. In the timeline, the hubs usually
        lead within the first few dozen words.""",
    )


def _add_student_data_part(sheet: Sheet) -> None:
    sheet.start_student_data_part(
        "The hubs of your words",
        13,
        "my_text.txt",
        """Bees live in a hive. The queen lays eggs in the hive, and workers feed the queen.
        Workers fly from flower to flower. A flower gives the bees nectar and pollen.
        In the hive, the workers turn nectar into honey. Honey feeds the bees in winter.""",
        """Replace what is in `my_text.txt` with 300 or more words of English that you wrote.
        A model of memory reads it, and links words that occur together. It remembers, so delete
        the file `mine.memory` before you give it another text.""",
        "memory learn my_text.txt --memory mine.memory --links all",
    )
    sheet.ask_open_question(
        "Open `mine/report.html`, and sort `mine/nodes.csv` by `degree`. Which words are your "
        "hubs? Give a reason for them other than preferential attachment.",
        """Hubs are usually the topic words. A frequent word meets more neighbours whatever the
        rule, so hubs alone do not prove that preference made them.""",
    )


def _compute_degree_tail(graph: nx.Graph) -> tuple[list[int], Ints]:
    """Return each degree, and the number of nodes with at least that degree."""
    counts = metrics.degree_distribution(graph)
    return list(counts), np.cumsum(list(counts.values())[::-1])[::-1]
