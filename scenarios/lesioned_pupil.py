"""A trained pupil loses a quarter of the hidden units, and then practises again.

    python scenarios/lesioned_pupil.py

The lesion multiplies the errors. The lost units never return, but the others take over much of
their work. The output directory is lesioned_pupil/: move the slider past iteration 400.
"""

import knownet as kn

model = kn.Multiplication(iterations=800, rng=1)
pupil = model.learner
for _ in range(400):
    model.step()
print("Errors when trained:    ", pupil.summary()["errors"])

with pupil.edit() as graph:
    graph.remove_nodes_from(f"hidden {unit}" for unit in range(1, 9))
print("Errors after the lesion:", pupil.summary()["errors"])

result = model.run()
print("Errors after practice:  ", result.summary["errors"])
kn.save(result, "lesioned_pupil", force=True)
