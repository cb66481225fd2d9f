"""Decoder files: skops archives, which load without running code from the file."""

import zipfile
from pathlib import Path
from typing import Any

from gaze_kedro.common.errors import InputError, listing

# Format 2 added the preparation, familiarity, temperatures, fingerprints and verdict.
FORMAT_VERSION = 2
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


def dump(contents: dict[str, Any]) -> bytes:
    import skops.io

    versioned = contents | {"format_version": FORMAT_VERSION}
    return skops.io.dumps(versioned, compression=zipfile.ZIP_DEFLATED)


def read(path: str | Path) -> bytes:
    if Path(path).is_dir():
        versions = sorted(Path(path).rglob("decoder.skops"))
        files = [version for version in versions if version.is_file()]
        newest = f" The newest there is {files[-1]}" if files else ""
        raise InputError(f"{path} is a folder. Name one decoder.skops file.{newest}")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path} is not a saved decoder: {error}") from error


def load(content: bytes, path: str) -> dict[str, Any]:
    import skops.io

    try:
        foreign = set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED)
        contents = None if foreign else skops.io.loads(content, trusted=_TRUSTED)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a saved decoder: {error}") from error
    if foreign:
        raise InputError(f"{path} was not loaded: no decoder holds {listing(foreign)}.")
    version = contents.pop("format_version", None) if isinstance(contents, dict) else None
    if contents is None or version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has decoder format {version}, and this version reads formats up to "
            f"{FORMAT_VERSION}. Upgrade gaze-kedro."
        )
    return contents
