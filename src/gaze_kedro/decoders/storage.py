"""Saved decoders: skops files, which load without running code from the file."""

import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.decoders.fitting import fit_decoder
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.decoders.ranges import Ranges, check_comparable, ranges_of
from gaze_kedro.errors import InputError, listing
from gaze_kedro.scanpaths.table import TRIAL, StudyInfo, trial_lengths, trial_means, trials_of

if TYPE_CHECKING:
    from gaze_kedro.decoders.base import Decoder

FORMAT_VERSION = 1
_TRUSTED = [
    "collections.OrderedDict",
    "collections.defaultdict",
    "gaze_kedro.decoders.ensemble.decoder.Ensemble",
    "gaze_kedro.decoders.ensemble.experts.Forest",
    "gaze_kedro.decoders.ensemble.experts.Movement",
    "gaze_kedro.decoders.ensemble.experts.Places",
    "gaze_kedro.decoders.ensemble.experts.Ridge",
    "gaze_kedro.decoders.ensemble.maps.GazeMaps",
    "gaze_kedro.decoders.inception_time.InceptionTime",
    "gaze_kedro.decoders.trees.HistGradientBoosting",
    "gaze_kedro.decoders.trees.LightGBM",
    "gaze_kedro.decoders.trees.RandomForest",
    "gaze_kedro.decoders.trees.XGBoost",
    "gaze_kedro.scanpaths.features.TrialFeatures",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
]


@dataclass(frozen=True)
class SavedDecoder:
    """A decoder fitted on all of a study's real trials."""

    name: str
    decoder: "Decoder"
    study: StudyInfo
    ranges: Ranges
    reduces_trials: bool

    @classmethod
    def of(cls, name: str, decoder: "Decoder", fixations: pd.DataFrame) -> "SavedDecoder":
        one_row_each = bool((trial_lengths(fixations) == 1).all())
        return cls(name, decoder, StudyInfo.of(fixations), ranges_of(fixations), one_row_each)

    def predict(self, fixations: pd.DataFrame) -> pd.DataFrame:
        """A row per trial: `predicted`, and a probability `p_<task>` for each task."""
        check_comparable(fixations, self.study, self.ranges)
        trial = fixations.groupby(TRIAL, sort=False).ngroup().to_numpy()
        fixations = fixations.iloc[np.argsort(trial, kind="stable")]
        if self.reduces_trials:
            fixations = trial_means(fixations)
        probabilities, tasks = self.decoder.predict_proba(fixations), self.decoder.classes_
        trials = trials_of(fixations).filter([*TRIAL, "stimulus"])
        if known := getattr(self.decoder, "stimuli_", None):
            trials["known_stimulus"] = trials.reindex(columns=["stimulus"])["stimulus"].isin(known)
        columns = {f"p_{task}": probabilities[:, index] for index, task in enumerate(tasks)}
        return trials.assign(
            predicted=tasks[probabilities.argmax(axis=1)].astype(object), **columns
        )

    def to_bytes(self) -> bytes:
        import skops.io

        contents = vars(self) | {"study": asdict(self.study), "format_version": FORMAT_VERSION}
        return skops.io.dumps(contents, compression=zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: str | Path) -> "SavedDecoder":
        import skops.io

        if Path(path).is_dir():
            versions = sorted(Path(path).rglob("decoder.skops"))
            files = [version for version in versions if version.is_file()]
            newest = f" The newest there is {files[-1]}" if files else ""
            raise InputError(f"{path} is a folder. Name one decoder.skops file.{newest}")
        try:
            foreign = set(skops.io.get_untrusted_types(file=path)) - set(_TRUSTED)
            contents = None if foreign else skops.io.load(path, trusted=_TRUSTED)
        except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a saved decoder: {error}") from error
        if foreign:
            raise InputError(f"{path} was not loaded: no decoder holds {listing(foreign)}.")
        version = contents.pop("format_version", None) if isinstance(contents, dict) else None
        if contents is None or version != FORMAT_VERSION:
            raise InputError(
                f"{path} has decoder format {version}, and this version reads format "
                f"{FORMAT_VERSION}. Upgrade gaze-kedro, or run the decoding pipeline again."
            )
        return cls(**contents | {"study": StudyInfo(**contents["study"])})


def fit_for_saving(spec: DecoderSpec, fixations: pd.DataFrame, seed: int) -> bytes:
    """The file's content, so that the main process needs none of the decoder's libraries."""
    decoder = fit_decoder(spec.module, spec.class_name, spec.settings, [fixations], seed)
    return SavedDecoder.of(spec.name, decoder, fixations).to_bytes()
