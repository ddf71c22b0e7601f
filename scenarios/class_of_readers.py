"""Readers who differ in working memory, in prior knowledge, and after a lesion.

    python scenarios/class_of_readers.py

With more capacity, more of the earlier text stays active and links grow stronger. A reader who
knows that storms mean danger activates "danger", although the story never says it.
"""

import networkx as nx

import knownet as kn

text = kn.read_text(kn.sample("lighthouse.txt"))

readers = kn.Landscape(text, vary={"capacity": [2, 3, 5, 8, 12]}, rng=1).run()
print(readers.learners[["capacity", "current_share", "mean_strength"]].round(2))

knowledge = nx.Graph()
knowledge.add_weighted_edges_from([("storm", "danger", 1.0), ("rock", "danger", 1.0)])
informed = kn.Landscape(text, prior=knowledge, rng=1).run()
danger = informed.tables["activation"].query("node == 'danger'").nlargest(1, "activation")
print("'danger' is most active at:", text.passages[danger["step"].item() - 1].text)

# Halfway through, one reader loses the node 'lamp'.
model = kn.Landscape(text, rng=1)
for _ in range(8):
    model.step()
with model.learner.edit() as graph:
    graph.remove_node("lamp")
for name, result in [("intact", kn.Landscape(text).run()), ("lesioned", model.run())]:
    print(f"Strength of 'light', {name}: {result.learner.strength['light']:.2f}")
