"""Saved decoders: skops files, which load without running code from the file."""

import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gaze_kedro.errors import InputError, listing
from gaze_kedro.scanpaths.table import StudyInfo

if TYPE_CHECKING:
    from gaze_kedro.decoders.base import Decoder

FORMAT_VERSION = 1
_TRUSTED = [
    "collections.OrderedDict",
    "collections.defaultdict",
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

    def save(self, path: Path) -> None:
        import skops.io

        contents = vars(self) | {"study": asdict(self.study), "format_version": FORMAT_VERSION}
        skops.io.dump(contents, path, compression=zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: str | Path) -> "SavedDecoder":
        import skops.io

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
