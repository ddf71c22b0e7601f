"""A text contradicts itself, and a reader with a strong belief does not notice.

    python scenarios/missed_contradiction.py

The second sentence says that superconductors are made by cooling (COLD), and the sixth by heating
(HOT). A belief supports the second. A reader detects the conflict if both stay active together;
read the tables for where the belief becomes strong enough to suppress HOT.
"""

import knownet as kn

text = kn.read_text(kn.sample("superconductors.csv"))

models = {
    "knowledge": kn.ConstructionIntegration(text, vary={"knowledge": [0, 1, 1.1, 1.2, 2]}, rng=1),
    "prior_BELIEF": kn.CECI(
        text, inhibition=-0.2, vary={"prior_BELIEF": [0, 0.05, 0.1, 0.35]}, rng=1
    ),
}
for parameter_name, model in models.items():
    result = model.run()
    print(f"\n{type(model).__name__}\n{parameter_name:>12}  COLD   HOT")
    for strength, reader in zip(result.learners[parameter_name], model.learners, strict=True):
        verdict = "detected" if reader.summary()["detected_COLD_HOT"] else "missed"
        cold, hot = reader.activation[["COLD", "HOT"]]
        print(f"{strength:12.2f}  {cold:.2f}  {hot:.2f}  {verdict}")
    flip = kn.find_flips(result, "detected_COLD_HOT").iloc[0]
    print(f"The outcome flips between {flip['low']:g} and {flip['high']:g}.")

# Without reinstatement, the two sentences are never in working memory together.
no_reinstatement = kn.ConstructionIntegration(text, reinstate=False, rng=1).run()
print(f"\nWithout reinstatement:\n{no_reinstatement.learner.contradictions.round(2)}")
