"""A user-defined model that grows a random tree."""

import knownet as kn


class Growth(kn.Parameters):
    weight: float = kn.parameter(1.0, "Weight of a new link.", symbol="w", gt=0, le=10)


class Student(kn.Learner):
    def setup(self):
        self.network = kn.MatrixNetwork(["c0"], values=["activation"])

    def step(self):
        old = self.network.nodes[self.rng.integers(len(self.network.nodes))]
        self.network.link(old, f"c{self.model.steps}", self.params.weight)

    def record(self):
        return {"total": self.network.weights.sum() / 2}

    summary = record


class Tree(kn.Simulation):
    learner_class, parameter_class = Student, Growth

    def __init__(self, steps=8, **options):
        super().__init__(steps, **options)


def get_link_weights(graph):
    return {frozenset((u, v)): weight for u, v, weight in graph.edges(data="weight")}
