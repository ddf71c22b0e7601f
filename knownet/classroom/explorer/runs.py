"""Execution of run and download requests. A request describes its run completely."""

import io
import tempfile
import threading
import zipfile
from collections import deque
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from knownet.classroom.explorer.inputs import InputSpec, InputStore
from knownet.classroom.explorer.messages import adapt_message
from knownet.classroom.explorer.profiles import PROFILES
from knownet.core.result import Result
from knownet.errors import KnownetError
from knownet.models.registry import get_model_class
from knownet.report.directory import save
from knownet.report.pages.report import build_result_data
from knownet.text.propositions import Propositions
from knownet.text.units import Text
from knownet.utils.progress import quiet
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads

_RETAINED_RESULT_COUNT = 3


class RunRequest(BaseModel):
    """The settings of a run. `parameters` has the values that differ from the defaults."""

    model_config = ConfigDict(extra="forbid")

    model: str
    parameters: dict[str, str] = {}
    seed: str = "1"
    input: InputSpec = InputSpec()


class DownloadRequest(RunRequest):
    """The settings of a run, with the file to return."""

    filename: Literal["graph.gexf", "timeline.gexf", "results.zip"]


class RunManager:
    """Runs models for any number of tabs at once, with temporary files in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.inputs = InputStore(directory)
        self._is_stopping = False
        self._save_lock = threading.Lock()  # Matplotlib's settings are global.
        self._recent_results: deque[tuple[dict[str, Any], Result]] = deque(
            maxlen=_RETAINED_RESULT_COUNT
        )

    def execute_run(self, request: RunRequest, cancelled: threading.Event) -> dict[str, Any]:
        """Run the model, and return the viewer's data, the outcomes and the effective settings."""
        seed = str(resolve_seed(request.seed.strip() or None))  # type: ignore[arg-type]
        request = request.model_copy(update={"seed": seed})
        with quiet(), limit_blas_threads():
            result = self._run_model(request, cancelled)
            model = result.model
            response = {
                "seed": seed,
                "parameters": result.learner.params.model_dump(),
                "disabledParameters": _find_disabled_parameters(
                    request.model, model.get_loaded_input()
                ),
                "outcomes": [
                    outcome._asdict()
                    for outcome in PROFILES[request.model].compute_outcomes(result)
                ],
                "inputNotes": list(map(adapt_message, model.input_notes)),
                "notes": [
                    adapt_message(note) for note in result.notes if note not in model.input_notes
                ],
                "page": build_result_data(result),
            }
        self._recent_results.append((request.model_dump(), result))
        return response

    def export_file(self, request: DownloadRequest, cancelled: threading.Event) -> bytes:
        """Return a file of the run, which is repeated if its result is no longer retained."""
        settings = request.model_dump(exclude={"filename"})
        retained = (result for key, result in list(self._recent_results) if key == settings)
        with quiet(), tempfile.TemporaryDirectory(dir=self.directory) as parent:
            result = next(retained, None) or self._run_model(request, cancelled)
            with self._save_lock:
                directory = save(result, Path(parent, "results"))
            if request.filename != "results.zip":
                return (directory / request.filename).read_bytes()
            with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path in sorted(directory.iterdir()):
                    archive.write(path, path.name)
            return buffer.getvalue()

    def stop(self) -> None:
        """Cancel every run after its current step."""
        self._is_stopping = True

    def _run_model(self, request: RunRequest, cancelled: threading.Event) -> Result:
        model_class, profile = get_model_class(request.model), PROFILES[request.model]
        values = {name: value for name, value in request.parameters.items() if value.strip()}
        model_class.parameter_class.from_values(values)  # Rejects other constructor arguments.
        model_input = self.inputs.load(profile, request.input)
        options = {**profile.options, **values, "rng": request.seed}
        if "semantic_strength" in _find_disabled_parameters(request.model, model_input):
            options.pop("semantic_strength", None)
            options["space"] = "none"
        if profile.input_kind == "documents":
            options["language"] = request.input.language
        self._raise_if_cancelled(cancelled)
        model = model_class(*([] if model_input is None else [model_input]), **options)
        while model.running:
            model.step()
            self._raise_if_cancelled(cancelled)
        result: Result = model.result()
        return result

    def _raise_if_cancelled(self, cancelled: threading.Event) -> None:
        if cancelled.is_set() or self._is_stopping:
            raise KnownetError("this run was stopped")


def _find_disabled_parameters(model_name: str, model_input: object) -> dict[str, str]:
    """Return the parameters that have no effect on `model_input`, each with the reason."""
    reasons = {}
    if model_name == "landscape" and isinstance(model_input, Text) and model_input.language != "en":
        reasons["semantic_strength"] = "Off: word meanings are known in English only."
    if isinstance(model_input, Propositions):
        kinds = {unit.kind for unit in model_input.units}
        if "K" not in kinds:
            reasons["knowledge"] = "No effect: this reader has no beliefs."
        if "INF" not in kinds and model_name == "ceci":
            reasons["inference_skill"] = "No effect: this input has nothing to infer."
    return reasons
