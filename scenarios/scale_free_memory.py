"""Does a memory learned from documents have hubs, short paths and coherent associations?

    python scenarios/scale_free_memory.py [FILE OR DIRECTORY]

These are the measures of Dragoni et al. (2004): the degree exponent, the small world, and
Pathfinder's coherence of the link weights. The sample is too small for a reliable exponent, so give
it a hundred documents of your own; a `p_value` below 0.1 is evidence against a power law.
"""

import sys

import networkx as nx

import knownet as kn

path = sys.argv[1] if len(sys.argv) > 1 else kn.sample("almanac.jsonl")
graph = kn.AssociativeMemory(path, rng=1).run().graph
print(kn.metrics.degree_exponent(graph, samples=50, rng=1))

random_graph = nx.gnm_random_graph(len(graph), graph.number_of_edges(), seed=1)
for name, network in (("memory", graph), ("random", random_graph)):
    clustering = kn.metrics.average_clustering(network)
    path_length = kn.metrics.average_path_length(network)
    print(f"{name}: clustering {clustering:.2f}, path length {path_length:.2f}")

strength = kn.metrics.strength(graph)
weights = nx.to_numpy_array(graph, sorted(graph, key=strength.get)[-40:])
distances = weights.max() - weights
print(f"Coherence of the 40 strongest words: {kn.pathfinding.coherence(distances):.2f}")
