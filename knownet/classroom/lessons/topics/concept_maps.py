"""Order and flux in concept maps, with Koponen's (2012) model."""

from typing import Any

import networkx as nx

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet
from knownet.graphs import metrics
from knownet.models.concept_map.model import ConceptMapGrowth

_ENSEMBLE_SIZE = 2000


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on maps grown with three decay rates, and on a reordered map."""
    _add_manual_part(sheet)
    node_count, seed = sheet.choose(range(20, 33)), sheet.choose_seed()
    conditions: dict[str, dict[str, Any]] = {
        "near": {"decay": sheet.choose([1.1, 1.2, 1.3, 1.4, 1.5])},
        "far": {"decay": sheet.choose([0.35, 0.4, 0.45, 0.5])},
        "blind": {"alpha": 1, "decay": 0},
    }
    results = {
        output_name: ConceptMapGrowth(
            module_sizes=node_count, ensemble=_ENSEMBLE_SIZE, rng=seed, **parameters
        ).run()
        for output_name, parameters in conditions.items()
    }
    means = {output_name: result.summary for output_name, result in results.items()}

    def add_growth_questions(output_name: str) -> None:
        options = " ".join(f"--{name} {value}" for name, value in conditions[output_name].items())
        sheet.add_commands(
            f"maps grow --module-sizes {node_count} {options} --ensemble {_ENSEMBLE_SIZE} --seed "
            f"{seed} "
            f"--out {output_name}"
        )
        for metric in ("clustering", "flux_around"):
            metric_label = metric.replace("_", " ")
            standard_error = results[output_name].tables["ensemble"][metric].sem()
            sheet.ask_number(
                f"Mean {metric_label} of the {output_name} maps",
                f"What mean *{metric_label}* does it print for the `{output_name}` maps?",
                means[output_name][metric],
                2,
                f"Take the number after {metric_label}{', not flux into,' * ('flux' in metric)} on "
                "the line "
                "of means that the command prints. Check the options.",
                tolerance=5 * standard_error + 0.005,  # accepts the result of any seed
            )

    sheet.start_part("Predict", "A short memory and a long one", 5)
    sheet.add_text("""In the model, a student adds concepts one by one, and links each to a few
        earlier ones. The larger the **decay**, the sooner old concepts fall out of use.
        **Clustering** is the share of triangles: of all pairs of concepts that are linked to one
        concept, how many are also linked to each other?""")
    sheet.ask_prediction(
        "will a student who builds only on the last few concepts have "
        "more flux or less than one who reaches far back? More clustering, or less?",
        "Less flux, as short links pass few concepts; and more clustering.",
    )

    sheet.start_part("Run", "Two kinds of student", 12)
    sheet.add_text(f"""Each command grows {_ENSEMBLE_SIZE:,} maps of {node_count} concepts, and
        prints their means. The first student stays near; the second reaches far back.""")
    add_growth_questions("near")
    add_growth_questions("far")
    sheet.ask_open_question(
        "Play `near/report.html` and `far/report.html`. **Notice** their shapes. Why does staying "
        "near make triangles?",
        """The near map is a chain of small knots, the far one a web. Two recent concepts are
        likely to be linked already, so a new one that links to both closes a triangle.""",
    )

    sheet.start_null_model_part(
        "What if order did not matter?",
        13,
        """With these settings every
        earlier concept is equally likely, however old.""",
    )
    add_growth_questions("blind")
    _add_reordering_questions(sheet, results["far"].graph)
    sheet.set_key_figure(
        f"Means of {_ENSEMBLE_SIZE:,} maps. Reaching back buys flux at the price of clustering.",
        figures.draw_bar_chart(
            "Three ways to build a map",
            ["Flux around", "Clustering × 10"],
            {
                output_name: [summary["flux_around"], 10 * summary["clustering"]]
                for output_name, summary in means.items()
            },
        ),
    )
    _add_gephi_part(sheet, results["far"].graph)
    _add_student_data_part(sheet)


def _add_manual_part(sheet: Sheet) -> None:
    graph = nx.path_graph(range(1, 9), nx.DiGraph)
    node = sheet.choose([4, 5])
    long_edges = [(u, v) for u in graph for v in graph if 2 <= v - u <= 4]
    spanning_edge = sheet.choose([(u, v) for u, v in long_edges if u < node < v])
    extra_edges = sheet.rng.permutation(long_edges)[: sheet.choose([4, 5, 6])].tolist()
    graph.add_edges_from([spanning_edge, *extra_edges])

    sheet.start_part("By hand", "Links that pass a concept by", 10)
    sheet.add_text("""In these maps the concepts are numbered as they were introduced, and each link
        runs from an earlier concept to a later one that builds on it. The **flux around** a
        concept is the number of links that jump over it, divided by the map's **mean degree**,
        which is 2 × links / concepts.""")
    sheet.add_figure(
        f"A map with 8 concepts and {len(graph.edges)} links.",
        figures.draw_arc_diagram(graph, node),
    )
    sheet.ask_number(
        f"Links over concept {node}",
        f"How many links start before concept {node} and end after it?",
        sum(u < node < v for u, v in graph.edges),
        0,
        "Draw a line straight up from the marked concept, and count the arrows that it cuts. "
        "Those that start or end at the concept do not count.",
    )
    sheet.ask_number(
        f"Flux around concept {node}",
        f"What is the flux around concept {node}?",
        metrics.flux_around(graph)[node],
        2,
        "Divide Q1 by the mean degree. Each link has two ends, so remember the factor 2.",
    )


def _add_reordering_questions(sheet: Sheet, grown_graph: nx.DiGraph) -> None:
    """Add questions that compare `grown_graph` with a copy whose node order is random."""
    summaries = {}
    numbers = list(range(1, len(grown_graph) + 1))
    for name, description, order in (
        ("map.gexf", "one student's map", numbers),
        ("reordered.gexf", "the same in another order", sheet.rng.permutation(numbers).tolist()),
    ):
        graph = nx.DiGraph()
        graph.add_nodes_from((number, {"order": number}) for number in numbers)
        graph.add_edges_from(
            sorted(order[int(node) - 1] for node in edge) for edge in grown_graph.edges
        )
        summaries[name] = metrics.summary(sheet.add_graph(name, description, graph))
    original, reordered = summaries.values()
    sheet.add_text("""**Try** a second test. `reordered.gexf` joins the same concepts as `map.gexf`,
        but introduces them in a random order.""")
    sheet.add_commands(
        "metrics map.gexf --random 0 --out measured", "metrics reordered.gexf --random 0"
    )
    sheet.ask_number(
        "Flux around in reordered.gexf",
        "What is the *Flux around* of `reordered.gexf`?",
        reordered["flux_around"],
        2,
        "Read Flux around, not Flux into, in the output for reordered.gexf.",
    )
    sheet.ask_open_question(
        "Compare *Mean degree*, *Clustering*, *Path length* and *Flux around*. Which differ "
        "between the two files? Does more flux mean a better map?",
        f"""Degree, clustering and path length are the same. Flux around goes from
        {original["flux_around"]:.2f} to {reordered["flux_around"]:.2f}. So flux measures order, and
        more is not simply better: a jumbled order has plenty.""",
    )


def _add_gephi_part(sheet: Sheet, graph: nx.DiGraph) -> None:
    sheet.start_gephi_part(
        "Find the foundations",
        12,
        f"{gephi.describe_open('map.gexf')} Early concepts are yellow, late ones blue.",
        gephi.describe_statistic("Average Degree")
        + " For a map with arrows, Gephi gives links / concepts, half of our mean degree.",
        gephi.describe_sort("Nodes", "Out-Degree"),
        gephi.describe_timeline("near/timeline.gexf"),
        alternative="sort `measured/nodes.csv` by the column `out_degree`.",
        introduction="A concept's **out-degree** is the number of links that leave it.",
    )
    sheet.ask_number(
        "Concepts that nothing builds on",
        "How many concepts in `map.gexf` have an out-degree of 0, so that nothing builds on them?",
        sum(degree == 0 for _, degree in graph.out_degree),
        0,
        "Count the zeros under out-degree, not in-degree. The last concept counts too, and so "
        "does one with no links at all.",
    )


def _add_student_data_part(sheet: Sheet) -> None:
    sheet.start_student_data_part(
        "How would you teach it?",
        13,
        "my_map.csv",
        """source,target
        1 distance,3 speed
        2 time,3 speed
        3 speed,4 acceleration
        2 time,4 acceleration""",
        """List about 15 concepts of a subject, and number them in the order in which you
        would explain them. In `my_map.csv`, keep the first line and replace the others with your
        links, the earlier concept first. Write each concept the same way every time, in small
        letters, beginning with its number.""",
        "metrics my_map.csv",
    )
    sheet.ask_open_question(
        "Is your map more like the near maps or the far ones? In `mine/nodes.csv`, which concept "
        "has the most `flux_around`, and what does that say about your explanation there?",
        """At that concept the listener must keep the most earlier ideas waiting. Maps of other
        sizes compare only roughly; `--module-sizes 15` gives a fairer yardstick.""",
    )
