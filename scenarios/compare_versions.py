"""A story against its own sentences in a random order, for readers who differ in working memory.

    python scenarios/compare_versions.py

Every reader finds the original more cohesive, while the shuffled version scores no more than
chance. The table by unit shows which words lose the most strength when the order is lost.
"""

import numpy as np

import knownet as kn

_title, *sentences = kn.read_text(kn.sample("lighthouse.txt")).wording
orders = {"original": sentences, "shuffled": np.random.default_rng(1).permutation(sentences)}
versions = {name: kn.Text.from_prose(" ".join(order)) for name, order in orders.items()}

result = kn.compare_texts(versions, vary={"capacity": [3, 5, 8]}, rng=1)
print(result.texts.pivot(index="capacity", columns="text", values="cohesion").round(3))
print(f"By chance: {result.text_features['chance_cohesion'].mean():.3f}")

strength = result.units.pivot_table("strength", "unit", "text")
print("Strength lost by shuffling:")
print((strength["original"] - strength["shuffled"]).nlargest(5).round(2).to_string())
