"""Search the choices that the multiplication paper leaves open for its share of operand errors.

    python -m analysis.multiplication_search

Everything that the paper states is held fixed: the noise, the epochs, the problems, the layers and
the learning rate. For each of three forms of the precise code, an evolution strategy tunes the
rest towards Table 1. Eight changes of structure are then screened, and the best is tuned too.
Each best variant is run on 60 held-out seeds. It takes about five minutes.
"""

from typing import NamedTuple

import numpy as np

from knownet.models.multiplication import equations, kernels, taxonomy
from knownet.models.multiplication.equations import LookupWeights, TrainingBatch
from knownet.models.multiplication.problems import Problems
from knownet.utils.threads import limit_blas_threads

PAPER = Problems.from_input("paper")
A, B, CORRECT = np.repeat([PAPER.a, PAPER.b, PAPER.correct], 10, axis=1)
TRIAL_WEIGHTS = np.ones(len(A), dtype=np.float32)

PUBLISHED_ERRORS = np.array([114, 85, 65])
PUBLISHED_SHARES = np.array([63.3, 19.7, 8.3, 8.7, 0])  # Table 1, pooled over its rows
WIDTHS = np.array([8, 8, 8, 8, 7, 7, 6, 6, 6, 6])
FORMS = ("graded", "sharpened", "winner")
GENERATIONS, POPULATION_SIZE, PARENT_COUNT, SEEDS_PER_GENERATION = 9, 28, 6, 2
HELD_OUT_SEEDS = range(1_000_000, 1_000_060)
MODIFICATIONS = (
    "only the winner keeps its activity",
    "the two strongest keep their activity",
    "activities are centred",
    "momentum 0.9",
    "fresh training noise",
    "noisy targets",
    "output is rounded",
    "read-out by distance",
)


class Variant(NamedTuple):
    """One combination of the choices that the paper leaves open."""

    form: str  # of the precise code: V x, a softmax of it, or its winner alone
    starts: tuple[int, ...]
    digit_rate: float
    gain: float  # of the precise code
    sharpness: float
    hidden_scale: float  # of Nguyen and Widrow's weights
    output_scale: float
    length_power: float  # rows of V are divided by this power of their length
    modification: str = ""
    test_noise: float = 0.075


DEFAULT = Variant("graded", (0, 8, 16, 23, 30, 35, 40, 43, 46, 48), 0.1, 1, 0, 1, 1, 0)

#: The best variants found. The search is sensitive to rounding, so they depend on the machine.
BEST_VARIANTS = {
    "best tuned reading": Variant(
        "graded", (0, 8, 16, 24, 31, 36, 41, 44, 47, 48), 0.05, 0.54, 0, 0.1, 0.8, 0.3
    ),
    "best tuned reading with noisy targets": Variant(
        "graded", (0, 9, 17, 25, 33, 38, 43, 46, 47, 48), 0.04, 0.49, 0, 1.46, 0.26, 0.45,
        "noisy targets",
    ),
    "winner alone as input, at 20% test noise": DEFAULT._replace(form="winner", test_noise=0.2),
}  # fmt: skip


def decode_genes(form: str, genes: np.ndarray, modification: str) -> Variant:
    """Map eight genes from 0 to 1 to a variant. Overlaps never decrease, and fill 54 bits."""

    def interpolate_log(gene: float, low: float, high: float) -> float:
        return round(float(low * (high / low) ** gene), 2)

    rise = np.linspace(0, 1, 9) ** interpolate_log(genes[0], 0.4, 3)
    floor = 1.7 - 3.2 * genes[1]  # below 0, small digits have gaps between them
    overlaps = np.minimum(floor + rise * (16 - 9 * floor) / rise.sum(), 5)
    overlaps = np.sort(np.diff(np.rint(np.r_[0, overlaps.cumsum()] * 16 / overlaps.sum())))
    starts = np.r_[0, np.cumsum(WIDTHS[:-1] - overlaps)].astype(int)
    return Variant(
        form,
        tuple(starts.tolist()),
        interpolate_log(genes[2], 0.02, 0.6),
        interpolate_log(genes[3], 0.1, 2)
        if form == "graded"
        else interpolate_log(genes[3], 0.3, 10),
        interpolate_log(genes[4], 0.3, 4),
        interpolate_log(genes[5], 0.05, 2.5),
        interpolate_log(genes[6], 0.05, 2.5),
        round(float(2 * genes[7]), 2),
        modification,
    )


def simulate_pupil(variant: Variant, seed: int) -> tuple[np.ndarray, float]:
    """Return the errors by type after 200, 400 and 600 iterations, and the digit accuracy."""
    rng = np.random.default_rng(seed)
    code = equations.build_coarse_code(WIDTHS, variant.starts)
    digit_weights = equations.train_digit_network(code, 0.05, rng, variant.digit_rate)
    length = np.linalg.norm(digit_weights, axis=1, keepdims=True)
    digit_weights = digit_weights * (length.mean() / length) ** variant.length_power

    def encode_digits(digits: np.ndarray, noise: float) -> np.ndarray:
        activity = digit_weights @ equations.add_noise(code[digits], noise, rng).T
        if variant.modification in MODIFICATIONS[:2]:
            activity *= (
                activity
                >= np.sort(activity, axis=0)[-1 - MODIFICATIONS.index(variant.modification)]
            )
        if variant.modification == "activities are centred":
            activity -= activity.mean(axis=0)
        if variant.form == "graded":
            return variant.gain * activity
        margin = activity - activity.max(axis=0)
        activity = (
            np.exp(variant.sharpness * margin) if variant.form == "sharpened" else margin == 0
        )
        return variant.gain * activity / activity.sum(axis=0)

    def encode_problems(noise: float) -> np.ndarray:
        return equations.append_bias_row(
            np.vstack([encode_digits(A, noise), encode_digits(B, noise)])
        )

    def compute_answers() -> np.ndarray:
        output = kernels.propagate_forward(weights, test_inputs)[1].reshape(2, code.shape[1], -1)
        match = digit_weights @ (
            output.round() if variant.modification == "output is rounded" else output
        )
        if variant.modification == "read-out by distance":
            match -= (digit_weights**2).sum(axis=1, keepdims=True) / 2
        tens, units = match.argmax(axis=1)
        return 10 * tens + units

    training_inputs, test_inputs = encode_problems(0.05), encode_problems(variant.test_noise)
    targets = equations.encode_answers(code, CORRECT)
    if variant.modification == "noisy targets":
        targets = equations.add_noise(targets, 0.05, rng)
    hidden_weights = variant.hidden_scale * equations.initialize_layer(20, 32, rng)
    output_weights = variant.output_scale * equations.initialize_layer(32, len(targets), rng)
    weights = LookupWeights(hidden_weights, output_weights)
    momentum = 0.9 if variant.modification == "momentum 0.9" else 0
    counts, updates = [], [0, 0]
    for iteration in range(1, 601):
        if variant.modification == "fresh training noise":
            training_inputs = encode_problems(0.05)
        gradient, _ = kernels.backpropagate(
            weights, TrainingBatch(training_inputs, targets, TRIAL_WEIGHTS)
        )
        updates = [
            momentum * m + 0.01 * (1 - momentum) * d for m, d in zip(updates, gradient, strict=True)
        ]
        weights = equations.update_weights(weights, LookupWeights(*updates), learning_rate=1)
        if iteration % 200 == 0:
            counts.append(
                taxonomy.count_types(taxonomy.classify_outcomes(A, B, CORRECT, compute_answers()))
            )
    digits = np.repeat(np.arange(10), 100)
    return np.array(counts), float(
        (encode_digits(digits, variant.test_noise).argmax(axis=0) == digits).mean()
    )


def evaluate_variant(variant: Variant, seeds: range) -> tuple[np.ndarray, float]:
    """Return the result of `simulate_pupil`, averaged over `seeds`."""
    counts, digit_accuracy = zip(*(simulate_pupil(variant, seed) for seed in seeds), strict=True)
    return np.mean(counts, axis=0), float(np.mean(digit_accuracy))


def compute_loss(counts: np.ndarray, digit_accuracy: float) -> float:
    """Return the sum of squared deviations from Table 1.

    The unit is 15% in an error count, 5 points in a share, or 1 point of digit accuracy below 97%.
    """
    errors = np.log((counts.sum(axis=1) + 1) / PUBLISHED_ERRORS) / 0.15
    types = (taxonomy.compute_percentages(counts.sum(axis=0) + 1e-9) - PUBLISHED_SHARES) / 5
    return float(errors @ errors + types @ types + (max(0.97 - digit_accuracy, 0) / 0.01) ** 2)


def search_variants(form: str, modification: str = "", generations: int = GENERATIONS) -> Variant:
    """Return the best variant by the cross-entropy method, with new seeds in each generation."""
    rng = np.random.default_rng(FORMS.index(form))
    population = rng.random((2 * POPULATION_SIZE, 8))
    for generation in range(generations):
        seeds = range(generation * SEEDS_PER_GENERATION, (generation + 1) * SEEDS_PER_GENERATION)
        losses = [
            compute_loss(*evaluate_variant(decode_genes(form, genes, modification), seeds))
            for genes in population
        ]
        parents = population[np.argsort(losses)[:PARENT_COUNT]]
        deviation = np.maximum(parents.std(axis=0), 0.06)
        population = rng.normal(parents.mean(axis=0), deviation, (POPULATION_SIZE, 8)).clip(0, 1)
    finalists = [
        decode_genes(form, genes, modification) for genes in (parents.mean(axis=0), *parents)
    ]
    return min(
        finalists, key=lambda variant: compute_loss(*evaluate_variant(variant, range(100, 110)))
    )


def print_variant(variant: Variant, seeds: range = HELD_OUT_SEEDS) -> None:
    """Print the mean results of `variant` over `seeds`."""
    counts, digit_accuracy = evaluate_variant(variant, seeds)
    print(variant, f"seeds {seeds.start} to {seeds.stop - 1}")
    print(f"  errors {counts.sum(axis=1).round(1)}, digits read {digit_accuracy:.3f},", end=" ")
    shares = taxonomy.compute_percentages(counts[1]).round(1)
    print(f"shares at 400 {shares}, loss {compute_loss(counts, digit_accuracy):.1f}")


def screen_modifications() -> None:
    """Print each structural change to the default variant, and higher levels of test noise."""
    screened = [DEFAULT._replace(modification=modification) for modification in MODIFICATIONS]
    screened += [DEFAULT._replace(form="winner", test_noise=noise) for noise in (0.075, 0.15, 0.2)]
    for variant in screened:
        print_variant(variant, range(200, 220))


def refine_best_modifications() -> None:
    """Print noisy targets (the best change) and 20% test noise (the only way to 66%)."""
    print_variant(DEFAULT._replace(modification="noisy targets"))
    print_variant(search_variants("graded", "noisy targets", generations=6))
    print_variant(DEFAULT._replace(form="winner", test_noise=0.2))


if __name__ == "__main__":
    with limit_blas_threads():
        print_variant(DEFAULT)
        for form in FORMS:
            print_variant(search_variants(form))
        screen_modifications()
        refine_best_modifications()
