"""The content of a run's manifest."""

from typing import TYPE_CHECKING, Any

from knownet.io.manifest import describe_sources

if TYPE_CHECKING:
    from knownet.core.result import Result


def build_run_record(result: Result) -> dict[str, Any]:
    """Return the model, parameters, seed and input hashes, without any path or date."""
    model = result.model
    parameters = result.learner.params.model_dump()
    varied = model.varied if len(result.numbers) > 1 else []
    return {
        "model": model.name,
        "parameters": {name: value for name, value in parameters.items() if name not in varied},
        "varied": {name: result.learners[name].tolist() for name in varied},
        "seed": result.seed,
        "learners": len(result.numbers),
        "shown_learner": result.numbers[0],
        "steps": model.steps,
        "frames": len(result.frame_steps),
        "links": model.links,
        "prior": model.has_prior,
        "edited_after_steps": sorted(set(model.edit_steps)),
        "input": model.get_input_settings(),
        "inputs": describe_sources(model.sources),
        "summary": result.summary,
        "notes": result.notes,
    }
