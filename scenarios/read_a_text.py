"""Read a text, print the simulated reader's active words, and save the run.

    python scenarios/read_a_text.py [FILE]

Without a file it reads the sample story. Open the report that it names and press Play; open
timeline.gexf in Gephi and turn on the timeline.
"""

import sys

import knownet as kn

path = sys.argv[1] if len(sys.argv) > 1 else kn.sample("lighthouse.txt")
text = kn.read_text(path)
model = kn.Landscape(text, rng=1)

# The first cycles, one at a time. Words that are not in the sentence were carried over, or
# activated through their links.
for passage in text.passages[:5]:
    model.step()
    active = model.learner.activation.nlargest(9)
    print(passage.text)
    print("   ", ", ".join(f"{word} {value:.2f}" for word, value in active.items()))

result = model.run()
columns = ["Label", "summed_activation", "strength", "degree"]
print(result.nodes.nlargest(10, "summed_activation")[columns].round(2).to_string(index=False))
print(kn.save(result, "read_a_text-run", force=True, figures="png") / "report.html")
