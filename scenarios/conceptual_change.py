"""Who gives up the belief that heat is a sensation? CECI readers of two sentences about heat.

    python scenarios/conceptual_change.py

The text supports the inference that heat is not a sensation (INF1), against the belief that it is
(K1). Compare the two readers' recall, then see in the class which difference decides the outcome.
Open conceptual_change/report.html; its iterations page shows the inference overtake the belief.
"""

import knownet as kn

text = kn.read_text(kn.sample("heat.csv"))

# The paper's two readers differ only in their prior knowledge.
readers = {
    "Reader-1": kn.CECI(text, prior_K1=0.35, prior_K2=0.05, cue="heat", rng=1).run(),
    "Reader-2": kn.CECI(text, prior_K1=0.10, prior_K2=0.10, cue="heat", rng=1).run(),
}
for name, result in readers.items():
    recall = result.learner.recall()
    print(f"{name} recalls the belief at {recall['K1']:.2f}, the inference at {recall['INF1']:.2f}")

reread = kn.CECI(text, readings=6, rng=1).run().learner.recall("heat")
print(f"Reader-1 after six readings: {reread['K1']:.2f} and {reread['INF1']:.2f}")

# Each simulation against each protocol. These two protocols are made up for the example.
protocols = {"believer": ["T1", "T5", "T6", "K1"], "convert": ["T1", "T5", "T6", "K2", "INF1"]}
scores = kn.score_recall(readers, protocols)
columns = ["simulation", "protocol", "sensitivity", "specificity", "effectiveness"]
print(scores.query("best")[columns].round(2).to_string(index=False))

differences = {
    "prior_K1": lambda rng: rng.uniform(0, 0.4),
    "inference_skill": lambda rng: rng.uniform(0.3, 0.85),
    "iterations": lambda rng: rng.integers(100, 900),
}
group = kn.CECI(text, learners=200, vary=differences, rng=1).run()
print(f"Of 200 readers, {group.summary['keeps_misconception']:.0%} keep the misconception.")
print(kn.find_flips(group).round(3).to_string(index=False))

output_directory = kn.save(group, "conceptual_change", force=True)
kn.plot.save(kn.plot.ceci.cross_scores(scores), output_directory / "cross_scores.png")
