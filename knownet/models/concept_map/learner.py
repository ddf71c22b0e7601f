"""The simulated student. A step adds one concept to the map."""

import copy
from functools import cached_property
from typing import Any, override

import pandas as pd

from knownet.core.learner import Learner, LearnerModel
from knownet.core.panels import Panel
from knownet.models.concept_map import equations, reporting
from knownet.models.concept_map.ensemble import Ensemble, grow_ensemble
from knownet.models.concept_map.network import ConceptMap
from knownet.models.concept_map.parameters import GrowthParameters


class Student(Learner[GrowthParameters, ConceptMap, LearnerModel]):
    """A student who links each new concept from a few that came shortly before it.

    References
    ----------
    Koponen (2012), eqs. 1 and 3.
    """

    @override
    def setup(self) -> None:
        self._plan = equations.GrowthPlan.from_parameters(self.params)
        self.network = ConceptMap(self._plan.modules)
        self._ancestors: list[int] = []
        self._initial_rng = copy.deepcopy(self.rng) if self.params.ensemble > 1 else self.rng

    @override
    def step(self) -> None:
        """Introduce the next concept, and link its ancestors to it."""
        concept, self._ancestors = self.model.steps - 1, []
        if concept < len(self._plan.modules):  # in a class, other maps may be larger
            self._ancestors = self._select_ancestors(concept)
            self.network.add_concept(concept, self._ancestors)

    def _select_ancestors(self, concept: int) -> list[int]:
        """Return the distinct ancestors of `concept`, from earlier modules and from its own."""
        plan, ancestors = self._plan, set()
        for pool in plan.iter_pools(concept, self.network.present):
            distances = concept - pool.candidates
            cdf = equations.compute_cdf(distances, pool.alpha, pool.decay)
            attempt_count = equations.draw_attempt_count(
                pool.mean_attempts, plan.is_fixed, self.rng
            )
            drawn = equations.draw_ancestors(pool.candidates, cdf, attempt_count, self.rng)
            ancestors.update(drawn.tolist())
        return sorted(ancestors)

    @cached_property
    def ensemble(self) -> Ensemble | None:
        """The complete maps of the ensemble, if any. An unedited map equals the first of them."""
        if self.params.ensemble == 1:
            return None
        return grow_ensemble(self.params, copy.deepcopy(self._initial_rng))

    @override
    def record(self) -> dict[str, Any]:
        return reporting.build_record(self.model.steps - 1, self._ancestors)

    @override
    def summary(self) -> dict[str, Any]:
        return reporting.build_summary(self.network, self.ensemble)

    @override
    def tables(self) -> dict[str, pd.DataFrame]:
        return reporting.build_tables(self.ensemble)

    @override
    def panels(self) -> list[Panel]:
        return reporting.build_panels(self.network, self.ensemble)
