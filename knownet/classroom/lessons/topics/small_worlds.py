"""Degree, clustering and small worlds, after Watts and Strogatz (1998)."""

import networkx as nx
import numpy as np

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet
from knownet.graphs import metrics

_SHORTCUT_COUNT = 10


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on a ring lattice, the lattice with shortcuts, and random graphs."""
    _add_manual_part(sheet)
    node_count = sheet.choose(range(70, 111))
    lattice = nx.relabel_nodes(nx.circulant_graph(node_count, [1, 2, 3]), lambda i: i + 1)
    for node in lattice:
        # Alternate between two radii, so that edges along the ring do not overlap.
        radius, angle = node_count / 8 * (1, 1.1)[node % 2], 2 * np.pi * node / node_count
        lattice.nodes[node].update(x=radius * np.sin(angle), y=radius * np.cos(angle))
    ring = sheet.add_graph("ring.gexf", "a ring of concepts", lattice)
    small_world = sheet.add_graph(
        "shortcuts.gexf", "a few links moved", _add_shortcuts(lattice, sheet)
    )
    random_graph = sheet.rewire_graph(small_world)
    for node, position in lattice.nodes(data=True):
        random_graph.nodes[str(node)].update(position)
    sheet.add_graph("random.gexf", "all links moved", random_graph)
    ring_metrics, shortcut_metrics, seed = (
        metrics.summary(ring),
        metrics.summary(small_world),
        sheet.choose_seed(),
    )
    null_metrics = metrics.against_random(small_world, rng=seed)

    sheet.start_part("Predict", "What do a few shortcuts do?", 5)
    sheet.add_text(f"""Imagine {node_count} concepts in a ring, each linked to the three nearest on
        either side. We move one end of just {_SHORTCUT_COUNT} of the {len(ring.edges)} links to a
        random concept. **Path length** is the least number of links between two nodes, averaged
        over all pairs.""")
    sheet.add_figure(
        "Your three networks.",
        figures.draw_graph_panels({"ring": ring, "shortcuts": small_world, "random": random_graph}),
    )
    decrease = {
        name: 1 - shortcut_metrics[name] / ring_metrics[name]
        for name in ("clustering", "path_length")
    }
    sheet.ask_prediction(
        "by what percentage will the shortcuts lower the mean "
        "clustering, and by what percentage the path length?",
        f"""Clustering falls by {decrease["clustering"]:.0%} and path length by
        {decrease["path_length"]:.0%}, with {_SHORTCUT_COUNT / len(ring.edges):.0%} of the links
        moved.""",
    )

    sheet.start_part("Run", "Measure both networks", 12)
    sheet.add_commands(f"metrics ring.gexf --seed {seed}")
    hint_template = "Run metrics on {}, and read the row {} under This graph."
    for name, summary in (("ring.gexf", ring_metrics), ("shortcuts.gexf", shortcut_metrics)):
        if summary is shortcut_metrics:
            sheet.add_commands(f"metrics shortcuts.gexf --seed {seed} --out measured")
        for metric in ("clustering", "path_length"):
            metric_label = metric.replace("_", " ")
            sheet.ask_number(
                f"{metric_label.capitalize()} of {name}",
                f"What is the {metric_label} of `{name}`? Read the column *This graph*.",
                summary[metric],
                2,
                hint_template.format(name, metric_label.capitalize()),
            )
    sheet.ask_open_question(
        "**Notice** which measure fell more, in proportion. Why can one moved link matter so "
        "much more for that one?",
        """A moved link breaks only the few triangles that it was part of, but it shortens the
        route between many pairs of nodes, far from the link itself.""",
    )

    sheet.start_null_model_part(
        "Is that a lot, or a little?",
        10,
        """The second command also
        shuffled the links 20 times, letting every node keep its degree. The column *Random,
        same degrees* has the mean of those networks, before the sign ±, and how much they vary
        after it. A *z* between −2 and 2 means no clear difference from chance.""",
    )
    for metric in ("clustering", "path_length"):
        metric_label = metric.replace("_", " ")
        sheet.ask_number(
            f"{metric_label.capitalize()} by chance",
            f"What is the mean {metric_label} of the random versions of `shortcuts.gexf`?",
            null_metrics[metric]["mean"],
            2,
            f"Run metrics on shortcuts.gexf. In the row {metric_label.capitalize()}, read the "
            "number "
            "just before the plus-or-minus sign.",
            tolerance=1.3 * null_metrics[metric]["sd"] + 0.005,  # accepts the result of any seed
        )
    ratios = {
        metric: shortcut_metrics[metric] / null_metrics[metric]["mean"] for metric in decrease
    }
    sheet.ask_open_question(
        """A **small world** has far more clustering than chance, yet paths not much longer.
        Divide Q5 by Q7, and Q6 by Q8. Is this a small world? Why might that suit a memory?""",
        f"""Yes: {ratios["clustering"]:.0f} times the clustering, with paths
        {ratios["path_length"]:.1f} times as long. Related ideas stay together, and yet any idea
        is a few associations from any other.""",
    )
    sheet.set_key_figure(
        "Each measure as a share of the ring's. Paths shorten long before clustering is lost.",
        figures.draw_bar_chart(
            "From order to chance",
            ["Ring", "Shortcuts", "Random"],
            {
                metric.replace("_", " "): np.divide(
                    [ring_metrics[metric], shortcut_metrics[metric], null["mean"]],
                    ring_metrics[metric],
                )
                for metric, null in null_metrics.items()
                if metric in decrease
            },
        ),
    )
    _add_gephi_part(sheet, small_world)
    _add_student_data_part(sheet)


def _add_shortcuts(lattice: nx.Graph, sheet: Sheet) -> nx.Graph:
    """Return `lattice` with some edges rewired to random targets.

    Every degree stays at least 2, so that Gephi reports the same mean clustering as knownet.
    """
    graph, moved_count = lattice.copy(), 0
    while moved_count < _SHORTCUT_COUNT:
        (u, v), target = sheet.choose(list(lattice.edges)), sheet.choose(list(lattice))
        is_new_edge = (
            target != u and not graph.has_edge(u, target) and not lattice.has_edge(u, target)
        )
        if is_new_edge and graph.has_edge(u, v) and graph.degree(v) > 2:
            graph.remove_edge(u, v)
            graph.add_edge(u, target)
            moved_count += 1
    return graph


def _add_manual_part(sheet: Sheet) -> None:
    center, *rim_nodes = sheet.rng.permutation(list("ABCDEFG")).tolist()
    graph = nx.Graph()
    graph.add_node(center, x=0.0, y=0.0)
    for node, angle in zip(rim_nodes, np.arange(6) * np.pi / 3, strict=True):
        graph.add_node(node, x=np.cos(angle), y=np.sin(angle))
    nx.add_cycle(graph, rim_nodes)
    graph.remove_edge(*sheet.choose(list(graph.edges)))
    spokes = sheet.rng.permutation(rim_nodes)[: sheet.choose([4, 5])].tolist()
    graph.add_edges_from((center, node) for node in spokes)

    sheet.start_part("By hand", "Degree and clustering", 8)
    pairs = "*k* × (*k* − 1) / 2".replace(" ", "\u00a0")
    sheet.add_text(f"""A network has **nodes**, such as concepts, and **links** between them. A
        node's **degree** *k* is its number of links. The *k* nodes at their other ends are its
        **neighbours**, and they make {pairs} pairs. Its **clustering** is the share of
        those pairs that are linked to each other, from 0 to 1. Each linked pair makes a
        **triangle** with the node.""")
    sheet.add_figure("Seven concepts.", figures.draw_labeled_graph(graph, center, 130, width=300))
    sheet.ask_number(
        f"Degree of {center}",
        f"What is the degree of node {center}?",
        graph.degree(center),
        0,
        "Count only the lines that touch the marked node.",
    )
    sheet.ask_number(
        f"Clustering of {center}",
        f"What is the clustering of node {center}?",
        metrics.clustering(graph)[center],
        2,
        "Count the triangles with the marked node at a corner, and divide by its pairs of "
        "neighbours.",
    )


def _add_gephi_part(sheet: Sheet, small_world: nx.Graph) -> None:
    local_clustering = metrics.clustering(small_world)
    node = sheet.choose([node for node, degree in small_world.degree if degree > 6])
    sheet.start_gephi_part(
        "See where the triangles broke",
        15,
        gephi.describe_open("shortcuts.gexf", show_labels=False),
        gephi.describe_statistic("Avg. Clustering Coefficient")
        + " Do the same for **Avg. Path Length**. Keep *Undirected*; you should see Q5 and Q6.",
        gephi.describe_appearance("Nodes", "Color", "Ranking", "Clustering Coefficient")
        + " Which nodes stand out?",
        "In **Data Laboratory → Nodes**, find the new column *Clustering Coefficient*.",
        alternative="open `measured/nodes.csv`, and use the columns `Label` and `clustering`.",
    )
    sheet.ask_number(
        f"Clustering of node {node}",
        f"What is the clustering of the node labelled {node} in `shortcuts.gexf`?",
        local_clustering[node],
        2,
        "Read this one node's clustering, not the network's mean. Find its row by its Label, not "
        "by the row's number.",
    )
    sheet.ask_open_question(
        """**Try** `random.gexf` too. For each of the two, choose **ForceAtlas 2** in the **Layout**
        panel, and press **Run**, then **Stop**. What shapes do you get? Without Gephi: why do the
        nodes of the largest degree have less clustering than most?""",
        """The network with shortcuts becomes a few loops of tight neighbourhoods; the random one
        a ball. The nodes of the largest degree gained a shortcut, and the far neighbour is
        linked to none of the near ones.""",
        1,
    )


def _add_student_data_part(sheet: Sheet) -> None:
    sheet.start_student_data_part(
        "Is your knowledge a small world?",
        15,
        "my_map.csv",
        """source,target
        coffee,cup
        coffee,milk
        milk,cup
        milk,cow
        cow,grass
        coffee,morning""",
        """Choose a subject that you know well. In `my_map.csv`, keep the first line and
        replace the others with at least 30 links among about 15 concepts, a pair to a line.
        Use small letters throughout: *Cup* and *cup* would be two nodes.""",
        "metrics my_map.csv --undirected",
    )
    sheet.ask_open_question(
        """Compare your map's clustering and path length with chance. (Gephi, on
        `mine/graph.gexf`, may show more clustering: its mean leaves out nodes with fewer than two
        links, which knownet counts as 0.)""",
        """Look for a comparison with the random column, not for a bare figure. In a map this
        small, chance varies widely: a z between −2 and 2 shows no clear difference.""",
    )
