"""The default Mesa data collector of a simulation."""

import copy
from collections.abc import Iterable
from functools import partial
from types import SimpleNamespace

import mesa
import pandas as pd

from knownet.core.result import Result
from knownet.core.state import SimulationState


class ResultCollector(mesa.DataCollector):  # type: ignore[misc]
    """A data collector with one reporter for each column of `Result.steps`.

    It is filled when it is read, so it adds nothing to the cost of a step. Agent variables are
    the rows of that table. Model variables are the means of its numeric columns over the
    learners; each keeps its latest value at the steps where it is not measured.
    """

    def __init__(self, model: SimulationState) -> None:
        super().__init__()
        self._model = model
        self._collected_state = (0, 0)

    def collect(self, model: mesa.Model) -> None:
        """Do nothing, since the simulation records every step."""

    def update(self) -> None:
        """Refill the collector if the model has been stepped or edited since the last update."""
        state = (len(self._model.step_records), len(self._model.edit_steps))
        if state == self._collected_state or not self._model.step_records:
            return
        table = _build_measure_table(self._model)
        means = _compute_means(table)
        super().__init__(_build_reporters(means), _build_reporters(table))
        # `collect` reads only these attributes, so stand-ins can replay the recorded steps.
        models = {
            step: SimpleNamespace(time=step, agents=[], values=values)
            for step, values in zip(means.index, means.to_dict("index").values(), strict=True)
        }
        for (step, learner_id), values in table.to_dict("index").items():
            agent = SimpleNamespace(model=models[step], unique_id=learner_id, values=values)
            models[step].agents.append(agent)
        for model in models.values():
            super().collect(model)
        self._collected_state = state

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        """Return the model variables, indexed by step."""
        if not self._model.step_records:
            # SolaraViz plots before the first step, which is what determines the column names.
            model_copy = copy.deepcopy(self._model)
            model_copy.step()
            return _compute_means(_build_measure_table(model_copy)).iloc[:0]
        self.update()
        table = super().get_model_vars_dataframe()
        return table.set_axis(table.index + 1)

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        """Return the agent variables, indexed by ``Step`` and ``AgentID``."""
        self.update()
        return super().get_agent_vars_dataframe()


def _build_measure_table(model: SimulationState) -> pd.DataFrame:
    """Return `Result.steps`, indexed by step and learner."""
    result = Result(model)
    table = (
        result.steps
        if "learner" in result.steps
        else result.steps.assign(learner=result.numbers[0])
    )
    return table.set_index(["step", "learner"]).sort_index()


def _compute_means(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("step").mean(numeric_only=True).ffill().rename_axis(None)


def _build_reporters(names: Iterable[str]) -> dict[str, partial[object]]:
    return {name: partial(_get_value, name) for name in names}


def _get_value(name: str, stand_in: SimpleNamespace) -> object:
    return stand_in.values[name]
