"""The explanation of a multiplication run."""

from knownet.core.result import Result
from knownet.report.explanations.explanation import Explanation
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """State the pupil's accuracy, the commonest type of error and the hardest problem."""
    trial_count, error_count = result.summary["trials"], result.summary["errors"]
    sentences = [
        f"After {format_count(result.model.steps, 'iteration')} of practice, the pupil answers "
        f"{trial_count - error_count:,} of {format_count(trial_count, 'test trial')} correctly "
        f"({1 - error_count / trial_count:.0%})."
    ]
    if error_count:
        error_types, problems = result.tables["error_types"], result.tables["problems"]
        commonest = error_types.iloc[error_types["errors"].argmax()]
        hardest = problems.iloc[problems["percent_wrong"].argmax()]
        sentences += [
            f"The commonest mistakes are {commonest['type'].replace('_', '-')} errors: "
            f"{commonest['percent']:.0f}% of all errors, against "
            f"{commonest['human_percent']:.0f}% for adults.",
            f"The hardest problem is {hardest['a']} × {hardest['b']}, which is wrong in "
            f"{hardest['errors']:,} of {format_count(hardest['trials'], 'trial')}.",
        ]
    else:
        sentences.append("There are no errors to classify.")
    return Explanation(sentences, result.learner.panels(), opens_on_grid=True)
