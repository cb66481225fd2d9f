"""Decoder files: skops archives, which load without running code from the file."""

import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaze_kedro.common.errors import InputError, listing

# Format 2 added the preparation, familiarity, temperatures, fingerprints and verdict.
FORMAT_VERSION = 2
_TRUSTED = [
    "collections.OrderedDict",
    "collections.defaultdict",
    "gaze_kedro.decoders.baselines.markov.HiddenMarkov",
    "gaze_kedro.decoders.baselines.minirocket.MiniRocket",
    "gaze_kedro.decoders.baselines.rocket_features.RocketFeatures",
    "gaze_kedro.decoders.baselines.tuned.Tuned",
    "gaze_kedro.decoders.ensemble.decoder.Ensemble",
    "gaze_kedro.decoders.ensemble.experts.Forest",
    "gaze_kedro.decoders.ensemble.experts.Movement",
    "gaze_kedro.decoders.ensemble.experts.Places",
    "gaze_kedro.decoders.ensemble.experts.Ridge",
    "gaze_kedro.decoders.ensemble.inputs.Describer",
    "gaze_kedro.decoders.ensemble.inputs.Standard",
    "gaze_kedro.decoders.ensemble.maps.GazeMaps",
    "gaze_kedro.decoders.ensemble.members.Linear",
    "gaze_kedro.decoders.ensemble.members.Trees",
    "gaze_kedro.decoders.ensemble.views.Cartographer",
    "gaze_kedro.decoders.inception_time.InceptionTime",
    "gaze_kedro.decoders.plugins.OnFeatures",
    "gaze_kedro.decoders.plugins.OnFixations",
    "gaze_kedro.decoders.trees.HistGradientBoosting",
    "gaze_kedro.decoders.trees.LightGBM",
    "gaze_kedro.decoders.trees.RandomForest",
    "gaze_kedro.decoders.trees.XGBoost",
    "gaze_kedro.prediction.portable_trees.Boosting",
    "gaze_kedro.prediction.portable_trees.Forest",
    "gaze_kedro.scanpaths.features.TrialFeatures",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "lightgbm.sklearn.LGBMRegressor",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRegressor",
]


def dump(contents: dict[str, Any]) -> bytes:
    import skops.io

    versioned = contents | {"format_version": FORMAT_VERSION}
    try:
        return skops.io.dumps(versioned, compression=zipfile.ZIP_DEFLATED)
    except TypeError as error:
        raise InputError(
            f"{contents['name']} cannot be saved without pickle ({error}). Keep only plain data "
            "and scikit-learn's objects in it, or choose another decoding.headline."
        ) from error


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


def load(content: bytes, path: str, trusted: Sequence[str]) -> dict[str, Any]:
    import skops.io

    from gaze_kedro.prediction.portable_trees import with_portable_trees

    try:
        content = with_portable_trees(content)
        needed = skops.io.get_untrusted_types(data=content)
        named = tuple(f"{name}." for name in trusted)
        foreign = [
            name for name in needed if not (name in _TRUSTED or f"{name}.".startswith(named))
        ]
        with warnings.catch_warnings():
            # A built-in decoder's stored answers are tested, whichever version saved it.
            if not any(".plugins." in name for name in needed):
                warnings.filterwarnings(
                    "ignore", "(?s)Trying to unpickle|.*older version of XGBoost"
                )
            contents = None if foreign else skops.io.loads(content, trusted=needed)
    except (ImportError, AttributeError) as error:
        raise InputError(f"{path} needs a plug-in that cannot be imported here: {error}") from error
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a saved decoder: {error}") from error
    if foreign:
        raise InputError(
            f"{path} was not loaded: no built-in decoder holds {listing(foreign)}, and loading "
            "would import that. If it is a plug-in that you trust, name it or its module in "
            "predict.trusted=[…], or in load_decoder(path, trusted=[…])."
        )
    version = contents.pop("format_version", None) if isinstance(contents, dict) else None
    if contents is None or version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has decoder format {version}, and this version reads formats up to "
            f"{FORMAT_VERSION}. Upgrade gaze-kedro."
        )
    return contents
