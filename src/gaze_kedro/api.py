"""Reading, decoding and prediction from Python. None of it needs a project folder."""

from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.options import validated
from gaze_kedro.decoders.ensemble import Ensemble
from gaze_kedro.decoders.trees import HistGradientBoosting, LightGBM, RandomForest, XGBoost
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.readers.memory import as_frame
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import read_frame, read_study
from gaze_kedro.reports.result import Result
from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.table import trial_means
from gaze_kedro.scanpaths.trials import as_trials

__all__ = [
    "Ensemble",
    "HistGradientBoosting",
    "InputError",
    "LightGBM",
    "RandomForest",
    "Result",
    "TrialFeatures",
    "XGBoost",
    "as_trials",
    "decode",
    "load_decoder",
    "read_fixations",
]

load_decoder = SavedDecoder.load


def read_fixations(data: Any, **study: Any) -> pd.DataFrame:
    """A path, DataFrame or pymovements object as a fixation table, by the `study` parameters."""
    if isinstance(data, str | Path):
        return read_study(_options(study | {"path": data})).fixations
    frame, stated = as_frame(data)
    return read_frame(frame, _options(stated | study), sort=True).fixations


def decode(data: Any, *, models: dict[str, Any] | None = None, **parameters: Any) -> Result:
    """What `--env quick` finds. `study` parameters may also be given by themselves.

    `models` are your own estimators by name, which run as catalog entries would.
    """
    from gaze_kedro.pipelines.in_memory import RunInMemory
    from gaze_kedro.runs.config import LayeredConfigLoader

    study = {n: parameters.pop(n) for n in list(parameters) if n in StudyOptions.model_fields}
    study, models = parameters.get("study", {}) | study, models or {}
    compute = {"cache": None} | parameters.get("compute", {})
    config = LayeredConfigLoader(None, "quick", parameters | {"study": study, "compute": compute})
    config.refuse_stray_parameters([])
    if compute["cache"] and (models or any(map(callable, config.parameters.decoding.own_features))):
        raise InputError("compute.cache cannot tell when an object has changed. Give import paths.")
    fixations = read_fixations(data, **study)
    if config.parameters.study.sample == "trial_means":
        fixations = trial_means(fixations)
    return Result(RunInMemory(fixations, config, models))


def _options(study: dict[str, Any]) -> StudyOptions:
    return validated(StudyOptions, study, "study parameter", "the call")
