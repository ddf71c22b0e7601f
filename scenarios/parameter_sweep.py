"""A parameter sweep: how does forgetting shape the concept maps that students grow?

    python scenarios/parameter_sweep.py

The faster earlier concepts fall out of use, the shorter the links, and the more of them close
triangles. Open forgetting/report.html for the plots; forgetting/runs.csv has one row per run.
"""

import knownet as kn

grid = {"decay": [0.2, 0.6, 1.0, 1.4]}
study = kn.sweep(kn.ConceptMapGrowth, grid, replicates=15, rng=1, out="forgetting", force=True)
print(study.summary.query("measure == 'clustering'").round(3).to_string(index=False))

# Any row can be run again, for its graph.
best_run = study.runs.nlargest(1, "clustering")["run"].item()
print(f"The most clustered map is run {best_run}: {study.rerun(best_run).graph}")
