"""A simulation: a Mesa model of one learner, or of a class that shares a text or curriculum."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import mesa
import numpy as np
from mesa.experimental.scenarios import Scenario

from knownet.core.collector import ResultCollector
from knownet.core.edits import Edit
from knownet.core.learner import SCALAR_RECORD_METHODS, Learner
from knownet.core.priors import Prior, PriorKnowledge, load_priors
from knownet.core.result import Result, detach_results, has_attached_results
from knownet.core.signatures import ConstructorSignature, build_docstring
from knownet.core.state import SimulationState
from knownet.core.variation import Vary, build_learner_parameters
from knownet.errors import EditError, InputError
from knownet.graphs.arrays import Links
from knownet.graphs.timeline import choose_frame_count, select_frame_steps
from knownet.utils.notebook import NotebookDisplay
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads
from knownet.utils.validation import validate_integer

type StepMethod = Callable[[Simulation], None]

_IMMUTABLE_TYPES = frozenset({bool, int, float, str, type(None), np.int64, np.float64})


def _wrap_step(step: StepMethod) -> StepMethod:
    """Return the method `step` with the checks before it and the recording after it.

    Mesa calls the ``step`` of the class from each of its ways of advancing time, so the wrapper
    is applied to the class. An override that calls ``super().step()`` is recorded once.
    """

    @wraps(step)
    def wrapper(self: Simulation) -> None:
        if self._is_stepping:
            step(self)
        else:
            self._run_step(step)

    wrapper.is_recorded = True  # type: ignore[attr-defined]
    return wrapper


class Simulation[LearnerT: Learner = Any](SimulationState[LearnerT], NotebookDisplay):
    """The base class of every model.

    A subclass sets `learner_class` and `parameter_class`, stores its input, and then calls this
    constructor. Its signature and docstring gain the declared parameters and these settings.

    Parameters
    ----------
    total_steps : int
        The length of the run.
    rng : int or numpy.random.Generator, optional
        The seed. Without one, a seed is drawn and stored in ``seed``.
    learners : int, optional
        The number of learners. By default 1, or the length of the longest list in `vary`.
    vary : dict, optional
        Individual differences. Each parameter name maps to a list of values, which are assigned
        cyclically, or to a function that draws one value from a NumPy generator.
    prior : networkx.Graph, Result, Memory, path or list of them, optional
        Prior knowledge: one for all learners, or a list with one for each. A path is a graph
        file, a memory file or a result directory.
    links : int or "all", optional
        The number of strongest links of each node that graphs and graph metrics keep.
    frames : int or "all", optional
        The number of evenly spaced steps at which the network is recorded for metrics and
        timelines. The default depends on the model and the network's size, and is at most 300.
    **parameters
        Values for the fields of `parameter_class`.
    """

    __signature__ = ConstructorSignature()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "step" in vars(cls) or not hasattr(cls.step, "is_recorded"):  # or from a mixin
            cls.step = _wrap_step(cls.step)  # type: ignore[method-assign]
        cls.__doc__ = build_docstring(cls)

    def __init__(
        self,
        total_steps: int,
        *,
        rng: int | np.random.Generator | None = None,
        learners: int | None = None,
        vary: Vary | None = None,
        prior: Prior = None,
        links: Links | None = None,
        frames: Links | None = None,
        **parameters: Any,
    ) -> None:
        # The Reset button of SolaraViz passes a scenario, which holds the seed.
        scenario = parameters.get("scenario")
        if isinstance(scenario, Scenario):
            del parameters["scenario"]
            rng = scenario.rng if rng is None else rng
            has_parameter = self.parameter_class.has_parameter
            parameters = {key: value for key, value in scenario if has_parameter(key)} | parameters
        self.seed = resolve_seed(rng)
        super().__init__(rng=self.seed)
        if isinstance(scenario, Scenario):
            self.scenario = scenario
        self.total_steps = validate_integer("the number of steps", total_steps)
        self.links = validate_integer(
            "links", self.default_links if links is None else links, allow_all=True
        )
        self.varied = list(vary or ())
        self.edit_steps, self.step_records, self.learners_by_id = [], [], {}
        self._learners_with_snapshots: list[Learner] = []
        self._is_stepping = False
        self._datacollector: mesa.DataCollector | None = None

        parameter_seed, learner_seed = self.rng.bit_generator.seed_seq.spawn(2)
        parameter_sets = build_learner_parameters(
            self.parameter_class, parameters, vary or {}, learners, parameter_seed
        )
        count = len(parameter_sets)
        priors = load_priors(prior, count)
        self.has_prior = any(p and (p.graph.nodes or p.notes) for p in priors)
        with limit_blas_threads():
            self.setup(parameter_sets)
            self.frame_steps = self._select_frame_steps(frames)
            self._frame_step_set = set(self.frame_steps)
            self.learner_class.create_agents(self, count, parameter_sets, learner_seed.spawn(count))
            if self.has_prior:
                self._apply_priors(priors)

    def setup(self, parameters: Sequence[Any]) -> None:
        """Check limits and prepare the state that the learners share, before they are created.

        Parameters
        ----------
        parameters : sequence of Parameters
            One instance of `parameter_class` for each learner.
        """

    def estimate_frame_size(self) -> int:
        """Estimate the size of a frame, which determines the default of ``frames``.

        Returns
        -------
        int
            The approximate number of nodes and links.
        """
        return 1

    @_wrap_step
    def step(self) -> None:
        """Advance every learner by one step. A subclass may override this."""
        self.agents.do("step")
        self._release_snapshots()

    def run(self) -> Result:
        """Run the remaining steps.

        Returns
        -------
        Result
            The tables and graphs of the whole run.
        """
        with limit_blas_threads():
            for _ in track_progress(range(self.total_steps - self.steps), "Simulating"):
                if not self.running:
                    break
                self.step()
        return self.result()

    def run_for(self, duration: float) -> None:
        """Advance time by `duration`, or to the end of the run if that comes first.

        Parameters
        ----------
        duration : float
            The time span. One step takes one unit of time.
        """
        self.run_until(self.time + duration)

    def run_until(self, end_time: float) -> None:
        """Advance time to `end_time`, or to the end of the run if that comes first.

        Parameters
        ----------
        end_time : float
            The time to stop at. Step ``n`` runs at time ``n``.
        """
        if end_time <= self.time:
            super().run_until(end_time)  # Mesa warns about a time in the past.
        with limit_blas_threads():
            while self.running and self.time < end_time:
                super().run_until(min(math.floor(self.time) + 1, end_time))

    def result(self) -> Result:
        """Return the results of the steps so far.

        Returns
        -------
        Result
            Tables and graphs that later steps and edits do not change.
        """
        self._release_snapshots()
        return Result(self)

    @property
    def datacollector(self) -> mesa.DataCollector:
        """A Mesa data collector with the columns of `Result.steps`, unless another is assigned."""
        if self._datacollector is None:
            self._datacollector = ResultCollector(self)
        if isinstance(self._datacollector, ResultCollector) and not self._is_stepping:
            self._datacollector.update()
        return self._datacollector

    @datacollector.setter
    def datacollector(self, collector: mesa.DataCollector) -> None:
        self._datacollector = collector

    def register_agent(self, agent: mesa.Agent) -> None:
        """Add an agent to the model. Mesa calls this when the agent is created.

        Parameters
        ----------
        agent : mesa.Agent
            The new agent. Only a `Learner` appears in results.
        """
        super().register_agent(agent)
        if isinstance(agent, Learner):
            self.learners_by_id[agent.unique_id] = agent

    def deregister_agent(self, agent: mesa.Agent) -> None:
        """Remove an agent from the model. Mesa calls this from ``agent.remove()``.

        Parameters
        ----------
        agent : mesa.Agent
            The agent to remove. Earlier results still contain it.
        """
        detach_results(self)
        super().deregister_agent(agent)
        self.learners_by_id.pop(agent.unique_id, None)

    def _match_prior(self, prior: PriorKnowledge) -> PriorKnowledge:
        """Return `prior` with its nodes renamed to the keys of this model's nodes."""
        return prior

    def _apply_priors(self, priors: Sequence[PriorKnowledge | None]) -> None:
        """Give each learner its prior, and record their files and the first one's notes."""
        matched = {prior: self._match_prior(prior) for prior in dict.fromkeys(priors) if prior}
        for learner, prior in zip(self.learners, priors, strict=True):
            if prior and matched[prior].graph.nodes:
                learner.get_network().apply_prior(matched[prior].graph)
        self.sources = [*self.sources, *(source for prior in matched for source in prior.sources)]
        self.input_notes = [*self.input_notes, *next(iter(matched.values())).notes]

    def _track_snapshot(self, learner: Learner) -> None:
        """Check and release the snapshot of `learner` before the state next changes."""
        self._learners_with_snapshots.append(learner)

    def _apply_edit(self, learner: Learner, edit: Edit, start_step: int) -> None:
        """Apply the changes from a `Learner.edit` block that was entered at `start_step`."""
        if start_step != self.steps:
            raise EditError("the model took a step inside edit(); end the block first")
        if not edit:
            return
        learner._release_snapshot()
        detach_results(self)
        with limit_blas_threads():
            network = learner.get_network()
            network.apply(edit)
            if self.steps in self._frame_step_set:
                network.record_frame(self.steps, self.links)
        self.edit_steps.append(self.steps)

    def _run_step(self, step: StepMethod) -> None:
        """Call the undecorated method `step`, and record the values and frames after it."""
        if not self.running or self._learners_with_snapshots or has_attached_results(self):
            self._prepare_step()
        self._is_stepping = True
        try:
            with limit_blas_threads():
                step(self)
                self._release_snapshots()
                self._record_step()
        finally:
            self._is_stepping = False
        self.running = self.running and self.steps < self.total_steps

    def _prepare_step(self) -> None:
        """Raise if the step cannot run, and detach results from the state that it will change."""
        self.steps -= 1  # Mesa has already counted the step.
        try:
            if not self.running:
                raise InputError(f"the run has ended after {self.steps} steps; make a new model")
            self._release_snapshots()
            if model_copy := detach_results(self):
                model_copy.running = False  # It was copied without Mesa's current step event.
        except BaseException:
            self.time -= 1  # Mesa schedules the next step from this time, so it can be retried.
            raise
        self.steps += 1

    def _record_step(self) -> None:
        step, records = self.steps, self.step_records
        is_frame = step in self._frame_step_set
        for learner_id, learner in self.learners_by_id.items():
            values = learner.record()
            if type(learner).record not in SCALAR_RECORD_METHODS:
                values = _copy_record(values)
            records.append((step, learner_id, values))
            if is_frame:
                learner.get_network().record_frame(step, self.links)

    def _release_snapshots(self) -> None:
        learners = self._learners_with_snapshots
        while learners:
            learners[-1]._release_snapshot()  # If this raises, the learner stays in the list.
            learners.pop()

    def _select_frame_steps(self, frames: Links | None) -> list[int]:
        frames = choose_frame_count(self.estimate_frame_size()) if frames is None else frames
        count = validate_integer("frames", frames, allow_all=True)
        return select_frame_steps(self.total_steps, self.total_steps if count == "all" else count)


def _copy_record(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of `values` that shares no mutable object with the learner."""
    is_immutable = _IMMUTABLE_TYPES.issuperset(map(type, values.values()))
    return dict(values if is_immutable else copy.deepcopy(values))
