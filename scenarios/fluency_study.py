"""A whole fluency study: build a network, measure it, and compare two groups of people.

    python scenarios/fluency_study.py [lists.csv [category [group_column first second]]]

Without arguments it uses the bundled, model-written lists. For the lists of Zemla, Cao, Mueller
and Austerweil (2020):

    python scenarios/fluency_study.py $KNOWNET_DATA/human/fluency/lists.csv animals experiment 1 3

The methods give very different numbers of links, so compare only networks of one method. The
network is more clustered than random graphs, and removing hubs breaks it soonest. Open
fluency_study/report.html to see both groups' networks in one layout.
"""

import sys

import pandas as pd

import knownet as kn

arguments = dict(enumerate(sys.argv))
path = arguments.get(1, kn.sample("animal_fluency.csv"))
category, group_column, groups = arguments.get(2), arguments.get(3), sys.argv[4:] or None

graphs = {
    method: kn.build_fluency_network(path, method, category=category, min_count=2)
    for method in ("naive_random_walk", "conceptual", "pathfinder", "tmfg")
}
summaries = pd.DataFrame.from_dict({m: kn.metrics.summary(g) for m, g in graphs.items()}, "index")
print(summaries[["nodes", "edges", "clustering", "path_length", "components"]].round(2))

graph = graphs["conceptual"]
print("\nCleaning:", graph.graph["cleaning"])
baseline = kn.metrics.against_random(graph, rng=1)["clustering"]
print(f"Clustering: {kn.metrics.average_clustering(graph):.2f}; random: {baseline['mean']:.2f}")
curves = kn.metrics.compute_robustness(graph)
print("\nMean share of the nodes in the largest component, while removing:")
print(curves.groupby("strategy")["largest_component_share"].mean().round(2).to_string())

comparison = kn.compare_groups(
    path, method="pathfinder", category=category, group_column=group_column, groups=groups, rng=1
)
print("", *comparison.describe(), sep="\n")
print(comparison.metrics[["metric", "first", "second", "excess", "adjusted_p_value"]].round(3))
print("Saved to", comparison.save("fluency_study", force=True))
