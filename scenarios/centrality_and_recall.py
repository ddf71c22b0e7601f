"""Which clauses does the reader link most strongly, and are they the ones people would recall?

    python scenarios/centrality_and_recall.py [FILE]

As in Yeari and van den Broek's (2016) simulation III, each clause is a unit and its strength
stands for its centrality. Compare that with knownet's own prediction of recall, which agrees better
with people. To score both against your own recall data, use `knownet evaluate`.
"""

import sys

import knownet as kn

path = sys.argv[1] if len(sys.argv) > 1 else kn.sample("lighthouse.txt")
result = kn.Landscape(kn.read_text(path, units="clauses"), rng=1).run()

clauses = result.nodes[["Label", "strength", "summed_activation"]].assign(
    predicted_recall=result.tables["recall"]["predicted_recall"]
)
for measure in ("strength", "predicted_recall"):
    print(f"Highest {measure}:", *clauses.nlargest(3, measure)["Label"], sep="\n  ")
print(clauses.corr("spearman", numeric_only=True).round(2))
