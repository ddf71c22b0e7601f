"""A user's file of models.

TOY_LOG names a file in which each run logs its seed and process id; run number TOY_HANG hangs.
"""

import os
import sys
import time
from pathlib import Path
from typing import Literal

import knownet as kn


class ToyParameters(kn.Parameters):
    mean: float = kn.parameter(0.0, "Mean of the draw.", ge=-10, le=10)
    ending: Literal["normal", "raise", "exit", "crash"] = kn.parameter(
        "normal", "How the run ends."
    )
    pause: float = kn.parameter(0.0, "Seconds that the run takes.", ge=0)
    cap: int | None = kn.parameter(None, "Unused.", ge=1)


class ToyLearner(kn.Learner):
    def step(self):
        if log := os.environ.get("TOY_LOG"):
            with Path(log).open("a") as file:
                file.write(f"{self.model.seed} {os.getpid()}\n")
            if os.environ.get("TOY_HANG") == str(Path(log).read_text().count("\n")):
                time.sleep(300)
        time.sleep(self.params.pause)
        if self.params.ending == "raise":
            raise ZeroDivisionError("=1+1\n<b>no luck</b>")
        if self.params.ending == "exit":
            sys.exit(3)
        if self.params.ending == "crash":
            os._exit(9)
        self.network.link("a", "b")
        self.draw = self.rng.normal(self.params.mean)

    def summary(self):
        return {
            "draw": self.draw,
            "positive": self.draw > 0,
            "character_count": self.model.character_count,
        }


class Toy(kn.Simulation):
    learner_class, parameter_class = ToyLearner, ToyParameters

    def __init__(self, file=None, *, length=1, **options):
        self.character_count = len(file.read_text()) if file else 0
        super().__init__(length, **options)
