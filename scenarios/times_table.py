"""Ten pupils learn the times table, and their errors are compared with those of adults.

    python scenarios/times_table.py

Errors fall with practice, while their mix stays much the same. Open times_table.png: the pupils
make fewer operand errors than adults do, but unlike chance they make close misses and few table
errors. Larger problems are harder, and more so when small ones get more of the practice.
"""

import matplotlib.pyplot as plt

import knownet as kn

result = kn.Multiplication(learners=10, iterations=600, rng=1).run()
print(result.records.groupby("step")["errors"].mean()[[200, 400, 600]].to_string())

figure, (left, right) = plt.subplots(1, 2, figsize=(14, 4.5), layout="constrained")
kn.plot.multiplication.error_types(result, left, iterations=[200, 400, 600])
kn.plot.multiplication.problem_size(result, right)
kn.plot.save(figure, "times_table.png")

for bias in (0, 2):
    pupils = kn.Multiplication("full", small_bias=bias, learners=3, rng=1).run()
    print(f"Full table, small_bias={bias}: slope {pupils.summary['size_slope']:.1f}")
