"""Grow concept maps by Koponen's rule, then estimate its parameters from the maps.

    python scenarios/grow_concept_maps.py

The first table shows that students who reach further back (a lower decay) draw maps with more
flux and fewer triangles. The second has the estimates from twelve maps, whose intervals should
mostly contain the true α = 2, λ = 0.67 and N = 2. Open node_by_node.png for the paper's plots.
"""

import pandas as pd

import knownet as kn

means = {decay: kn.grow_maps(5000, decay=decay, rng=1).mean() for decay in (1.5, 2 / 3, 0.2)}
print(pd.DataFrame(means).T.rename_axis("decay").reset_index().round(2))

students = kn.ConceptMapGrowth(preset="m-G1", learners=12, rng=1).run()
fit = kn.fit_maps([students.of(number).graph for number in students.numbers], rng=1)
print(fit.estimates.round(2))

# Three topics, of which the last is linked more sparsely.
result = kn.ConceptMapGrowth(
    module_sizes=[12, 12, 10], attempts=[2.5, 2.5, 1], ensemble=1000, rng=1
).run()
kn.plot.save(kn.plot.concept_map.node_by_node(result), "node_by_node.png")
