"""A semantic network from the class's verbal fluency lists, after Goñi et al. (2011)."""

import re
import warnings
from itertools import chain, pairwise, zip_longest

import networkx as nx

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.class_lists import (
    build_wide_table,
    find_unquoted_edges,
    load_class_lists,
)
from knownet.classroom.lessons.sheet import Sheet
from knownet.errors import KnownetWarning
from knownet.graphs.spreading import spread
from knownet.io.tables.fluency import FluencyFormat
from knownet.samples import sample
from knownet.studies.fluency import build_fluency_network

_EXCERPT_LIST_COUNT, _EXCERPT_LENGTH = 3, 6
_STEP_COUNT = 3
_ADJACENT, _CONCEPTUAL = "naive_random_walk", "conceptual"
_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on two networks from the same lists, and on the lists in random order."""
    lists = sheet.class_lists
    if lists is None:
        lists = load_class_lists(sample("animal_fluency.csv"), None, FluencyFormat()).lists
        origin = "**sample lists** of animals, model-written and not from your class"
    else:
        origin = "lists **from your class**, without names and in random order"
        sheet.attribution = "The lists in lists.csv are the class's; the rest is model-written."
    # The order of the teacher's table could identify students.
    lists = [lists[index] for index in sheet.rng.permutation(len(lists))]
    shuffled_lists = [[items[i] for i in sheet.rng.permutation(len(items))] for items in lists]
    graphs = _write_lists(sheet, "lists.csv", "a list to a row", lists)
    null_graphs = _write_lists(sheet, "shuffled.csv", "each list in random order", shuffled_lists)
    graph = graphs[_CONCEPTUAL]

    sheet.start_part("By hand", "From lists to links", 10)
    sheet.add_text(f"""In a **fluency task**, you name as many members of a category as you can in
        one minute. One word brings up the next, so the order shows what is close in memory.
        `lists.csv` has {len(lists)} {origin}. Repeats, and words that only one person named, are
        left out. These lists begin:""")
    _add_manual_questions(sheet, [items[:_EXCERPT_LENGTH] for items in lists[:_EXCERPT_LIST_COUNT]])

    max_degree = max(degree for _, degree in graph.degree)
    hubs = [word for word, degree in graph.degree if degree == max_degree]
    list_counts = dict(graph.nodes(data="list_count"))
    most_named = max(list_counts, key=list_counts.__getitem__)
    sheet.start_part("Predict", "Which word is in the middle?", 5)
    sheet.ask_prediction(
        "which word will be in the most lists? Will it also have the most links?",
        f"""No word is in more lists than *{_escape_markdown(most_named)}*:
        {list_counts[most_named]} of {len(lists)}. Its degree in the folder `class` is
        {graph.degree(most_named)}, and the largest is {max_degree}. Frequent words often meet by
        chance, so the stricter rule asks more of them.""",
    )

    _add_run_part(sheet, graphs)
    _add_null_model_part(sheet, graphs, null_graphs)
    _add_gephi_part(sheet, hubs)
    _add_student_data_part(sheet)


def _write_lists(
    sheet: Sheet, filename: str, description: str, lists: list[list[str]]
) -> dict[str, nx.Graph]:
    """Write `lists` to the handout, and return each method's network of that file."""
    path = sheet.add_file(filename, description, build_wide_table(lists))
    # Shuffled lists may give no link, which is a valid result here.
    with warnings.catch_warnings(action="ignore", category=KnownetWarning):
        return {method: build_fluency_network(path, method) for method in (_ADJACENT, _CONCEPTUAL)}


def _escape_markdown(text: str) -> str:
    return _ASCII_PUNCTUATION.sub(r"\\\g<0>", text)


def _add_manual_questions(sheet: Sheet, excerpts: list[list[str]]) -> None:
    graph = nx.Graph(chain.from_iterable(map(pairwise, excerpts)))
    sheet.add_table(
        [f"List {index + 1}" for index in range(len(excerpts))],
        *zip_longest(*excerpts, fillvalue=""),
    )
    sheet.add_text("""On spare paper, write each different word once. Draw a **link** between two
        words if one directly follows the other in a list. A pair gets only one link.""")
    sheet.ask_number(
        "Links in your drawing",
        "How many links does your drawing have?",
        graph.number_of_edges(),
        0,
        "Go down each column. A pair that occurs again, in either order, adds no link.",
    )
    sheet.ask_number(
        "Largest degree in your drawing",
        "A word's **degree** is its number of links. What is the largest degree in your drawing?",
        max((degree for _, degree in graph.degree), default=0),
        0,
        "Look at words that are in several lists, and count their different neighbours.",
    )


def _ask_link_count(sheet: Sheet, output_name: str, graph: nx.Graph) -> None:
    sheet.ask_number(
        f"Links in the folder {output_name}",
        f"How many links does the network in the folder `{output_name}` have?",
        graph.number_of_edges(),
        0,
        f"The command with --out {output_name} prints the links in its first line, after the "
        "nodes. Check its file and its --method.",
    )


def _add_run_part(sheet: Sheet, graphs: dict[str, nx.Graph]) -> None:
    graph = graphs[_CONCEPTUAL]
    prime, target = sheet.choose(find_unquoted_edges(graph))
    sheet.start_part("Run", "Two rules, two networks", 17)
    sheet.add_text("""The first command applies your rule to all the lists. The second is stricter.
        It links two words only if they are at most two steps apart in at least two lists, and in
        more lists than chance explains.""")
    sheet.add_commands(
        f"network fluency lists.csv --method {_ADJACENT} --out adjacent",
        "network fluency lists.csv --out class",
    )
    _ask_link_count(sheet, "adjacent", graphs[_ADJACENT])
    _ask_link_count(sheet, "class", graph)
    sheet.ask_number(
        f"Lists with {prime}",
        f"How many lists have **{prime}**? See the column `list_count` of `class/nodes.csv`.",
        graph.nodes[prime]["list_count"],
        0,
        "In class/nodes.csv, read the word's row, and the column list_count, not degree.",
    )
    sheet.ask_open_question(
        "Compare `adjacent/edges.csv` with `class/edges.csv`. **Notice** a link that only the "
        "first has. Why might someone name two unrelated words in a row?",
        f"""People name a cluster of related words, and then switch to another cluster. The simple
        rule turns each switch into a link. Here the stricter rule drops
        {nx.difference(graphs[_ADJACENT], graph).number_of_edges()} of its
        {graphs[_ADJACENT].number_of_edges()} links, among them true ones that few people used.""",
    )
    sheet.add_text(f"""**Try** thinking of **{prime}**. It gets 100 units of **activation**, and in
        each step every word passes half of what it has along its links. Play
        `primed/report.html` to see which words come to mind.""")
    sheet.add_commands(
        f"spread class/graph.gexf --start {prime} --steps {_STEP_COUNT} --out primed"
    )
    activations = spread(graph, {prime: 100}, steps=_STEP_COUNT).tail(len(graph)).set_index("node")
    sheet.ask_number(
        f"Activation of {target}",
        f"What is the `activation` of **{target}** in `primed/nodes.csv`?",
        activations["activation"][target],
        1,
        "In primed/nodes.csv, read the word's row, and the column activation, not peak.",
    )


def _add_null_model_part(
    sheet: Sheet, graphs: dict[str, nx.Graph], null_graphs: dict[str, nx.Graph]
) -> None:
    graph, null_graph = graphs[_CONCEPTUAL], null_graphs[_CONCEPTUAL]
    sheet.start_null_model_part(
        "The order, or just the words?",
        8,
        "In `shuffled.csv`, each list has the same words as before, but in random order.",
    )
    sheet.add_commands("network fluency shuffled.csv --out chance")
    _ask_link_count(sheet, "chance", null_graph)
    sheet.ask_open_question(
        "Compare Q7 with Q4. What does that say about the order, and about any single link?",
        f"""Shuffled lists give {null_graph.number_of_edges()} links, against
        {graph.number_of_edges()}; {nx.intersection(graph, null_graph).number_of_edges()} are in
        both. Only an excess over the shuffled lists is evidence that the order carries meaning.
        Any single link may be luck, and one shuffle is only one draw: collect the class's values,
        if the sheets differ.""",
    )
    sheet.set_key_figure(
        "Where people agree on the order, they repeat the same pairs: the simple rule then finds "
        "fewer links than in shuffled lists, and the stricter rule more.",
        figures.draw_bar_chart(
            "Links",
            ["Simple rule", "Stricter rule"],
            {
                name: [network.number_of_edges() for network in networks.values()]
                for name, networks in (("as named", graphs), ("shuffled", null_graphs))
            },
            value_format="%d",
        ),
    )


def _add_gephi_part(sheet: Sheet, hubs: list[str]) -> None:
    sheet.start_gephi_part(
        "Find the clusters",
        12,
        gephi.describe_open("class/graph.gexf"),
        gephi.describe_statistic("Modularity") + " Do the same for **Average Degree**.",
        gephi.describe_appearance("Nodes", "Color", "Partition", "Modularity Class"),
        gephi.describe_sort("Nodes", "Degree"),
        alternative="run this, and sort `measured/nodes.csv` by `degree`, then by `community`:",
        introduction="A **community** is a group of words with many links among them and few to "
        "the rest.",
    )
    sheet.add_commands(
        f"metrics class/graph.gexf --random 0 --seed {sheet.choose_seed()} --out measured"
    )
    sheet.ask_word(
        "Word with the largest degree",
        "Which word has the largest degree in `class/graph.gexf`? If several tie, give any one.",
        hubs,
        "Use the folder class, not adjacent. Sort by degree, not by list_count.",
        "one entry",
    )
    sheet.ask_open_question(
        "Give a name to each of three communities. Is this network the memory of any one person?",
        """For animals, expect groups by where we meet them, such as home, farm or sea, more than
        by biology. The network pools everyone's lists, so it need not be anybody's memory. A word
        without links was named too seldom, or in too varied company.""",
    )


def _add_student_data_part(sheet: Sheet) -> None:
    example_lists = (["apple", "pear", "bread", "cheese"], ["bread", "butter", "cheese", "apple"])
    sheet.start_student_data_part(
        "One minute, another category",
        13,
        "my_lists.csv",
        build_wide_table(example_lists),
        """With two or three classmates, each write down as many *foods* as you can in one minute.
        Put the lists in `my_lists.csv` in place of the examples, a list to a row and a word to a
        cell, in the order written. Keep the first line; a row may be longer than it. Agree on
        singular or plural.""",
        f"network fluency my_lists.csv --method {_ADJACENT}",
    )
    sheet.ask_open_question(
        "Open `mine/network.png`, and follow your own list. Where did you switch to a new cluster?",
        """Look for runs such as fruit or breakfast, and for a word that belongs to both runs at a
        switch. With so few lists, the stricter rule would keep hardly any link.""",
    )
