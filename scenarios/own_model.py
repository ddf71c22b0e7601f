"""A model of your own: students on a friendship network learn links from each other.

    python scenarios/own_model.py

Each student starts with one link of an expert's map and, each day, may copy one from a friend.
The report, the Gephi timeline, the metrics and the sweep need no further code.
"""

import networkx as nx

import knownet as kn

FRIENDSHIPS = nx.connected_watts_strogatz_graph(24, 4, 0.2, seed=1)
EXPERT_LINKS = list(nx.florentine_families_graph().edges)


class StudentParameters(kn.Parameters):
    listening: float = kn.parameter(0.5, "Chance of copying a friend's link each day.", ge=0, le=1)


class Student(kn.Learner):
    def setup(self):
        self.network.link(*EXPERT_LINKS[self.unique_id % len(EXPERT_LINKS)])

    def step(self):
        friend = self.model.learners[self.rng.choice(list(FRIENDSHIPS[self.unique_id - 1]))]
        friend_links = list(friend.graph.edges)
        if self.rng.random() < self.params.listening:
            self.network.link(*friend_links[self.rng.integers(len(friend_links))])

    def summary(self):
        return {"share_known": self.graph.number_of_edges() / len(EXPERT_LINKS)}


class School(kn.Simulation):
    learner_class, parameter_class = Student, StudentParameters

    def __init__(self, days=40, learners=24, **options):
        super().__init__(days, learners=learners, **options)


if __name__ == "__main__":
    print(kn.save(School(rng=1).run(), "own_model-run", force=True) / "report.html")
    sweep = kn.sweep(School, {"listening": [0.2, 0.5, 1]}, replicates=2, rng=1)
    print(sweep.summary)
