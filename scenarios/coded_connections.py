"""The original Landscape model, with connections coded by the researcher, beside LS-R.

    python scenarios/coded_connections.py

The story never says "shipwreck", but the table links it to drifting and to the rocks. Read when
it becomes active, and how the strongest concepts change with the source of knowledge.
"""

import knownet as kn

text = kn.read_text(kn.sample("lighthouse.txt"))
table = kn.sample("lighthouse_connections.csv")

results = {
    "space": kn.Landscape(text).run(),
    "table": kn.Landscape(text, connections=table, space="none").run(),
    "both": kn.Landscape(text, connections=table).run(),
}
for name, result in results.items():
    print(f"Strongest with {name}:", ", ".join(result.learner.strength.nlargest(6).index))

activation = results["table"].tables["activation"]
peak = activation.query("node == 'shipwreck'").nlargest(1, "activation")
print("'shipwreck' is most active at:", text.passages[peak["step"].item() - 1].text)
