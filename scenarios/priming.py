"""Priming by spreading activation: which word of a story prepares the reader for "light"?

    python scenarios/priming.py

Activation starts at one word of the reader's network, and the table shows how much of it is at the
target after each step. Open priming/report.html and press Play, or priming/timeline.gexf in Gephi.
"""

import pandas as pd

import knownet as kn

graph = kn.Landscape(kn.read_text(kn.sample("lighthouse.txt")), rng=1).run().graph
network = kn.SpreadingNetwork(graph)  # loaded once, for all the primes

target_activation = {}
for prime in ["lamp", "storm", "rock"]:
    table = kn.spread(network, {prime: 100}, steps=6, decay=0.1)
    target_activation[prime] = table.query("node == 'light'").set_index("step")["activation"]
print(pd.DataFrame(target_activation).round(2))

# The storm is clamped throughout, and the lamp is mentioned at step 8.
table = kn.spread(network, steps=20, decay=0.1, clamp={"storm": 20}, inject={8: {"lamp": 50}})
print("Saved to", kn.save_spreading(graph, table, "priming", force=True))
