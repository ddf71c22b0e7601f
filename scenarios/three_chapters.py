"""One reader studies three chapters in turn, and keeps what each has taught.

    python scenarios/three_chapters.py

Each chapter's result is the prior of the next. In chapter 3, the reader thinks of words that only
the earlier chapters use. A reader who starts with chapter 3 cannot. The chapters are model-written.

Open three_chapters.gexf in Gephi. Colour the nodes by ``origin`` and the edges by ``learned_in``,
and size the nodes by ``activation_in_chapter_3``: large nodes from earlier chapters carried over.
"""

import networkx as nx

import knownet as kn

CHAPTERS = [
    "Bacteria are tiny cells. A wall protects each cell. Bacteria divide quickly. "
    "Some bacteria enter a wound and cause an infection. The infection brings a fever.",
    "Antibiotics are drugs from mould. An antibiotic breaks the wall of a bacterium. "
    "The bacterium bursts. Doctors give antibiotics against an infection. The patient recovers.",
    "A few bacteria carry a mutation. The mutation blocks the antibiotic. These bacteria survive. "
    "The survivors divide, and resistance spreads. Doctors then need a new drug.",
]

texts = [kn.Text.from_prose(prose, title=f"Chapter {n}") for n, prose in enumerate(CHAPTERS, 1)]
results, prior = [], None
for text in texts:
    prior = kn.Landscape(text, prior=prior, links="all", rng=1).run()
    results.append(prior)

activation = results[-1].nodes.set_index("Id")["summed_activation"]
carried_over = activation.drop(list(texts[-1].units)).nlargest(4)
print("Active in chapter 3, but not in its text:", carried_over.round(2).to_dict())
novice = kn.Landscape(texts[-1], links="all", rng=1).run()
for name, result in [("after chapters 1 and 2", results[-1]), ("as the first chapter", novice)]:
    weight = result.graph["antibiotic"]["bacterium"]["weight"]
    print(f"antibiotic - bacterium, with chapter 3 read {name}: {weight:.2f}")

graph = nx.Graph()
for word in results[-1].graph:
    chapters = [str(n) for n, text in enumerate(texts, 1) if word in text.units]
    origin = f"chapter {chapters[0]}" if len(chapters) == 1 else "several chapters"
    graph.add_node(word, origin=origin, activation_in_chapter_3=float(activation[word]))
for word, neighbours in results[-1].graph.adjacency():
    for other in sorted(neighbours, key=lambda node: -neighbours[node]["weight"])[:3]:
        weights = [r.graph.get_edge_data(word, other, {"weight": 0})["weight"] for r in results]
        gains = [after - before for before, after in zip([0, *weights], weights, strict=False)]
        learned_in = f"chapter {gains.index(max(gains)) + 1}"
        graph.add_edge(word, other, weight=weights[-1], learned_in=learned_in)
kn.write_graph(graph, "three_chapters.gexf")
