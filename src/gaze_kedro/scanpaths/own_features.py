"""A user's own features: functions from one trial's fixations to a number, or a dict of them."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import TRIAL, with_plain_text, without

OwnFeature = str | Callable[[pd.DataFrame], Any]


def resolve(feature: OwnFeature) -> Callable[[pd.DataFrame], Any]:
    try:
        return pkgutil.resolve_name(feature) if isinstance(feature, str) else feature
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"decoding.own_features names {feature}, which cannot be imported: {error}. Your own "
            "module belongs in the project's folder."
        ) from error


def own_features(
    function: Callable[[pd.DataFrame], Any], fixations: pd.DataFrame, trials: Segments
) -> dict[str, np.ndarray]:
    """The function sees no id, since a trial's name may spell out its label."""
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    shown, rows = with_plain_text(without(fixations, [*TRIAL, "recording", "generator"])), []
    for start, length in zip(trials.starts, trials.lengths, strict=True):
        try:
            value = function(shown.iloc[start : start + length].reset_index(drop=True))
            values = value if isinstance(value, Mapping | pd.Series) else {"": value}
            rows.append({key: np.nan if v is None else float(v) for key, v in values.items()})
        except Exception as error:
            where = "/".join(fixations[TRIAL].iloc[start])
            raise InputError(f"The feature {name} fails on trial {where}: {error!r}") from error
    table = pd.DataFrame(rows).replace([np.inf, -np.inf], np.nan)
    return {f"own_{name}:{key}".rstrip(":"): table[key].to_numpy() for key in table}
