"""Pathfinder networks of careful and careless raters, scored against a reference.

Simulated students rate twelve terms of the water cycle: the reference's ratings, plus noise.

    python scenarios/compare_raters.py

Read down the columns. Coherence, which needs no reference, falls with the noise, and so does the
share of links in common, towards its chance level. The average of ten raters is better than
one of them. The reference network is written to water.gexf.
"""

import numpy as np

import knownet as kn

reference = kn.read_proximities(kn.sample("water_ratings.csv"), similarities=True)
network = kn.pathfinder(reference)
rng = np.random.default_rng(1)


def simulate_ratings(noise):
    errors = np.triu(rng.normal(0, noise, reference.shape), 1)
    return (reference + errors + errors.T).round().clip(1, 9)


def score_ratings(distances):
    return kn.pathfinding.similarity(kn.pathfinder(distances), network)


print("noise  coherence  similarity  chance  average of ten")
for noise in (0.5, 1, 2, 4):
    raters = [simulate_ratings(noise) for _ in range(10)]
    scores = [score_ratings(rater) for rater in raters]
    coherence = np.mean([kn.pathfinding.coherence(rater) for rater in raters])
    similarity = np.mean([score["similarity"] for score in scores])
    chance = np.mean([score["expected"] / score["union"] for score in scores])
    pooled = score_ratings(kn.pathfinding.average(raters))["similarity"]
    print(f"{noise:5}  {coherence:9.2f}  {similarity:10.2f}  {chance:6.2f}  {pooled:14.2f}")

kn.write_graph(network, "water.gexf")
