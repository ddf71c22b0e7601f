"""Cases for the demo, the figures and a custom model."""

from analysis.benchmarks.cases import SIZES, Case, build_script, build_sized_cases

_CUSTOM_MODEL = """
class Student(kn.Learner):
    def setup(self):
        self.network = kn.MatrixNetwork([0])

    def step(self):
        for old in self.rng.integers(self.model.steps, size=2).tolist():
            self.network.link(old, self.model.steps)

class Course(kn.Simulation):
    learner_class = Student
"""

_GRAPH = "import networkx as nx; graph = nx.barabasi_albert_graph(n, 2, seed=1)"


def build_cases() -> list[Case]:
    custom_model = build_script('kn.save(Course(n, rng=1).run(), "out")', _CUSTOM_MODEL)
    figures = {
        name: build_script(f'kn.plot.save(kn.plot.{name}(graph), "figure.png")', _GRAPH)
        for name in ("network", "degree_distribution")
    }
    return [
        Case("demo", SIZES[0], "six models", lambda _: ["demo"]),
        *build_sized_cases(
            "kn.save, a custom kn.Simulation", custom_model, (30, 200, 2000), "nodes"
        ),
        *(
            case
            for name, prepare in figures.items()
            for case in build_sized_cases(f"kn.plot.{name}", prepare, (50, 2000, 20_000), "nodes")
        ),
    ]
