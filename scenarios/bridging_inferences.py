"""Is a bridging inference more active after two sentences than after the first alone?

    python scenarios/bridging_inferences.py

This is the design of Yeari and van den Broek's (2016) simulation II, on six model-written items.
Read `difference` (inference minus control) for each length, and then the interaction. The paper
found a larger difference with two sentences; with so few items, neither outcome is conclusive.
"""

import pandas as pd

import knownet as kn

ITEMS = [  # inference, control, the second sentence, the probe
    ("Ivo dropped the vase.", "Ivo dusted the vase.", "He fetched a broom.", "shatter"),
    ("Mei watered the fern.", "Mei moved the fern.", "Its leaves revived.", "moisture"),
    ("Sam sliced the onions.", "Sam counted the onions.", "His eyes stung.", "knife"),
    ("Lia baked the dough.", "Lia bought the dough.", "The crust turned brown.", "oven"),
    ("Noor sprinted uphill.", "Noor glanced uphill.", "Her heart pounded.", "exercise"),
    ("Tom lit the logs.", "Tom stacked the logs.", "The cabin grew warm.", "flame"),
]

rows = [
    {"item": item, "length": length, "condition": condition, "text": text, "probe": probe}
    for item, (inference, control, second, probe) in enumerate(ITEMS, 1)
    for condition, first in (("inference", inference), ("control", control))
    for length, text in (("one sentence", first), ("two sentences", f"{first} {second}"))
]
result = kn.probe(pd.DataFrame(rows))
print(result.tests[["measure", "level", "difference", "t", "p"]].round(5).to_string(index=False))
print(result.interactions.round(3).to_string(index=False))
