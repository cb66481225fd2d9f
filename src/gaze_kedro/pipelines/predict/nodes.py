from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.decoders.options import PredictOptions
from gaze_kedro.prediction.external import summarise_predictions
from gaze_kedro.prediction.preparation import prepare
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.readers.discovery import find_files
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import hash_inputs
from gaze_kedro.scanpaths.table import StudyInfo

_FORMAT_1 = "This decoder was saved before decoders could abstain; run decoding again to get that."


def read_new_recordings(
    decoder: SavedDecoder, study: StudyOptions, options: PredictOptions
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """One node, since the decoder fixes how fixations are detected and cleaned."""
    if not options.path:
        raise InputError("Name the new recordings with predict.path=FILE_OR_FOLDER.")
    study = study.model_copy(update={"path": options.path, "design": options.design})
    hashes = hash_inputs(find_files(study).files, study) | hash_files([str(options.model)])
    return prepare(options.path, decoder.preparation, study), {"sha256": hashes}


def predict_tasks(
    decoder: SavedDecoder, fixations: pd.DataFrame, abstain: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    predictions = decoder.predict_prepared(fixations, abstain)
    info, summary = StudyInfo.of(predictions), summarise_predictions(predictions, decoder.tasks)
    training = f"Its own study's verdict: {decoder.verdict}" if decoder.verdict else _FORMAT_1
    summary["sentence"] = " ".join([*info.notes, summary["sentence"], training])
    return info.mark(predictions), info.mark(pd.DataFrame([summary]))
