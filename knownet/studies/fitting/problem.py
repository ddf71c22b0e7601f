"""What a fit needs to know about a model and its data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from knownet.graphs.arrays import Floats, Ints
from knownet.io.files import Source

RESAMPLE_COUNT = 400

type Setting = Mapping[str, float]


class Criterion:
    """The losses of predictions against data, which is divided into blocks such as texts.

    Cross-validation holds out whole blocks, and a fit minimises the mean loss of its blocks. In
    this base class, the predictions are already the losses of the blocks.
    """

    score_name: ClassVar[str] = "loss"
    loss_name: ClassVar[str] = "loss"
    block_noun: ClassVar[str] = "input"

    def __init__(self, block_names: Sequence[str]) -> None:
        self.block_names = list(block_names)

    def compute_losses(self, predictions: Floats) -> Floats:
        """Return the loss by setting and block, for `predictions` with a row for each setting."""
        return predictions

    def resample_losses(self, predictions: Floats, rng: np.random.Generator) -> Floats | None:
        """Return the mean loss by bootstrap resample and setting; None if nothing can be drawn."""
        if (count := predictions.shape[1]) == 1:
            return None
        losses: Floats = draw_counts(count, rng) @ predictions.T / count
        return losses

    def is_above_chance(self, predictions: Floats, rng: np.random.Generator) -> bool:
        """Return whether the best of `predictions` beats chance; True if there is no such test."""
        return True

    def to_scores(self, losses: Floats) -> Floats:
        """Convert `losses` to the statistic that is reported."""
        return losses


@dataclass(frozen=True)
class Problem:
    """A model with its input, and the criterion that its predictions are judged by.

    Attributes
    ----------
    predict
        Returns a row of predictions for each setting of the free parameters. A parameter that a
        setting omits has its default.
    evaluations
        The default budget of one search, for each free parameter.
    baseline_losses
        By baseline, its loss in each block. A fitted baseline has not seen that block.
    participant_criteria
        For a fit by participant, each one's criterion. Its blocks are among the group's.
    settings
        What ``run.json`` records about the data and the model's input.
    """

    predict: Callable[[Sequence[Setting]], Floats]
    criterion: Criterion
    evaluations: int
    baseline_losses: Mapping[str, Floats] = field(default_factory=dict)
    participant_criteria: Mapping[str, Criterion] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: Sequence[Source] = ()
    notes: Sequence[str] = ()


def draw_counts(item_count: int, rng: np.random.Generator) -> Ints:
    """Return how often each of `item_count` items is drawn in each bootstrap resample."""
    return rng.multinomial(item_count, np.full(item_count, 1 / item_count), RESAMPLE_COUNT)
