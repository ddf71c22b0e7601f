"""What the explorer offers for each model: samples, main controls and experiments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from knownet.classroom.explorer import outcomes
from knownet.core.result import Result
from knownet.samples import sample


class Sample(NamedTuple):
    """A bundled input. `beliefs` is the initial text of the beliefs field, or None for a table."""

    name: str
    title: str
    beliefs: str | None = None


class MainControl(NamedTuple):
    """The plain label of a parameter. `limits` replaces the slider's minimum, maximum and step."""

    label: str
    help: str
    limits: tuple[float, float, float] | None = None


class Experiment(NamedTuple):
    """A question, the parameters that answer it on a sample, and the outcome that they change."""

    question: str
    parameters: Mapping[str, str]
    outcome: str
    explanation: str
    sample: str = ""  # By default, the model's first sample.


@dataclass(frozen=True)
class Profile:
    """The explorer's configuration for one model.

    Attributes
    ----------
    input_kind
        How pasted text and files are parsed; None if the model has no input.
    options
        Constructor arguments that the page does not offer.
    """

    input_kind: Literal["text", "propositions", "documents", "problems"] | None
    input_help: str
    samples: list[Sample]
    main_controls: Mapping[str, MainControl]
    experiments: list[Experiment]
    compute_outcomes: Callable[[Result], list[outcomes.Outcome]]
    options: Mapping[str, Any] = field(default_factory=dict)


_STORY = Sample("lighthouse.txt", "Story: The Keeper's Lamp", "")
_HEAT = Sample("heat.csv", "Misconception: heat")
_SUPERCONDUCTORS = Sample("superconductors.csv", "Contradiction: superconductors")
_SEASONS = Sample("seasons.csv", "Misconception: the seasons")
_WHALE = Sample(
    "whale.txt",
    "Prose with beliefs: whales",
    sample("whale-beliefs.txt").read_text("utf-8").strip(),
)
_PROPOSITION_HELP = "Prose, or a table with the columns id, cycle and proposition."
_KNOWLEDGE = MainControl(
    "Prior knowledge", "How firmly all beliefs are held, true or false.", (0, 2, 0.05)
)
_BUFFER_SIZE = MainControl(
    "Working memory", "Ideas that stay in mind for the next sentence.", (0, 8, 1)
)

PROFILES = {
    "landscape": Profile(
        "text",
        "Prose, or a table with the columns cycle and text.",
        [_STORY],
        {
            "capacity": MainControl(
                "Working memory", "How much can be active at once.", (0.5, 15, 0.5)
            ),
            "decay": MainControl(
                "Carry-over", "How much activation reaches the next sentence.", (0, 1, 0.01)
            ),
            "semantic_strength": MainControl(
                "Word knowledge", "How strongly related words are linked at first.", (0, 4, 0.1)
            ),
        },
        [
            Experiment(
                "What if working memory is tiny?",
                {"capacity": "1"},
                "Mean word strength",
                "The words of a sentence share little activation, so only weak links form.",
            ),
            Experiment(
                "What if earlier sentences linger?",
                {"decay": "0.6"},
                "Activation on other words",
                "Most activation now lies outside the current sentence. Press Play to watch it.",
            ),
            Experiment(
                "What if the reader knows no word meanings?",
                {"semantic_strength": "0"},
                "Mean word strength",
                "Links now come from the story alone, so the network is weaker.",
            ),
        ],
        outcomes.compute_landscape_outcomes,
    ),
    "construction_integration": Profile(
        "propositions",
        _PROPOSITION_HELP,
        [_SUPERCONDUCTORS, _SEASONS, _HEAT, _WHALE, _STORY],
        {
            "knowledge": _KNOWLEDGE,
            "buffer_size": _BUFFER_SIZE,
            "reinstate": MainControl("Think back", "Recall earlier ideas that bear on new ones."),
        },
        [
            Experiment(
                "Does a weaker belief give way?",
                {"knowledge": "0.5"},
                "Belief",
                "The belief is now remembered less than the sentence that contradicts it.",
            ),
            Experiment(
                "What if the reader never thinks back?",
                {"reinstate": "false"},
                "Contradictions noticed",
                "The second sentence has left working memory when the last one contradicts it.",
            ),
            Experiment(
                "Does a larger working memory save effort?",
                {"buffer_size": "5"},
                "Ideas brought back",
                "Earlier ideas are still in mind when needed, so none has to be retrieved.",
            ),
        ],
        outcomes.compute_proposition_outcomes,
    ),
    "ceci": Profile(
        "propositions",
        _PROPOSITION_HELP,
        [_SEASONS, _HEAT, _SUPERCONDUCTORS, _WHALE, _STORY],
        {
            "readings": MainControl("Readings", "How often the text is read.", (1, 10, 1)),
            "inference_skill": MainControl(
                "Skill at inference", "How readily the reader draws conclusions.", (0, 1, 0.01)
            ),
            "knowledge": _KNOWLEDGE,
        },
        [
            Experiment(
                "Does rereading cure a misconception?",
                {"readings": "6"},
                "Belief",
                "Each reading strengthens the conclusion, until it is recalled better than the "
                "belief. How few readings are enough?",
            ),
            Experiment(
                "Is skill at inference enough?",
                {"inference_skill": "1"},
                "Recall of its rival",
                "The right conclusion gains, but the reader still recalls the belief better.",
            ),
            Experiment(
                "Does a weaker belief about heat give way?",
                {"knowledge": "0.25"},
                "Belief",
                "The conclusion from the text now suppresses the belief, and is recalled instead.",
                _HEAT.name,
            ),
        ],
        outcomes.compute_proposition_outcomes,
    ),
    "memory": Profile(
        "documents",
        "Prose, or a file of documents. Each pasted paragraph is one document.",
        [Sample("almanac.jsonl", "Twelve short articles")],
        {
            "partners": MainControl(
                "Links per word", "Links that each word forms as it is read.", (1, 12, 1)
            ),
            "retrieved": MainControl(
                "Words brought to mind", "Words that memory adds to each paragraph.", (0, 15, 1)
            ),
            "half_life": MainControl(
                "Half-life of links", "In documents. At 0, nothing is forgotten.", (0, 12, 0.5)
            ),
        },
        [
            Experiment(
                "What if each word forms one link?",
                {"partners": "1"},
                "Links",
                "The same words are learned, with far fewer links among them.",
            ),
            Experiment(
                "What if nothing comes to mind?",
                {"retrieved": "0"},
                "Links",
                "Only words that share a document are linked, so fewer links join the topics.",
            ),
            Experiment(
                "What if the reader forgets quickly?",
                {"half_life": "1"},
                "Mean link weight",
                "Old links fade, so the last documents dominate. Press Play to watch them fade.",
            ),
        ],
        outcomes.compute_memory_outcomes,
    ),
    "multiplication": Profile(
        "problems",
        "A table with the columns a and b, and optionally frequency.",
        [Sample("paper", "The paper's 32 problems"), Sample("full", "2 × 2 to 9 × 9")],
        {
            "iterations": MainControl("Practice", "Passes over all the problems.", (20, 600, 20)),
            "test_noise": MainControl(
                "Distraction in the test", "How noisily digits are perceived.", (0, 0.2, 0.005)
            ),
            "small_bias": MainControl(
                "Favour small problems", "At 0, all are practised equally.", (-3, 3, 0.1)
            ),
        },
        [
            Experiment(
                "What if the pupil barely practises?",
                {"iterations": "40"},
                "Wrong answers",
                "Most answers are wrong, and many belong to a neighbouring problem.",
            ),
            Experiment(
                "Which errors remain without distraction?",
                {"test_noise": "0"},
                "Operand errors",
                "Operand errors, such as 4 × 7 = 21, come from misperceived digits, and vanish.",
            ),
            Experiment(
                "What if practice favours small problems?",
                {"small_bias": "2"},
                "Wrong answers",
                "Errors grow, above all on the large problems at the bottom right of the grid.",
            ),
        ],
        outcomes.compute_multiplication_outcomes,
        {"frames": 10},  # The default of 50 frames takes longer to measure than the run itself.
    ),
    "concept_map": Profile(
        None,
        "",
        [],
        {
            "attempts": MainControl(
                "Links per concept", "Attempts to link each new concept in its topic.", (0, 6, 0.1)
            ),
            "decay": MainControl(
                "Focus on recent concepts", "Low values reach further back.", (0.05, 2, 0.01)
            ),
            "cross_attempts": MainControl(
                "Links between topics", "Attempts to link to the earlier topic.", (0, 3, 0.1)
            ),
        },
        [
            Experiment(
                "What if the topics are never related?",
                {"cross_attempts": "0"},
                "Links between topics",
                "The map splits: nothing leads from the first topic to the second.",
            ),
            Experiment(
                "What if the student links far back?",
                {"decay": "0.05"},
                "Clustering",
                "Linked concepts rarely share a neighbour now, so few triangles form.",
            ),
            Experiment(
                "What does a diligent student's map look like?",
                {"attempts": "5"},
                "Links",
                "Each concept is tied to most of those just before it, in a dense chain.",
            ),
        ],
        outcomes.compute_concept_map_outcomes,
    ),
}
