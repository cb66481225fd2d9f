"""The families of features, by which a user chooses what every decoder may see."""

import re
from collections.abc import Collection
from typing import Literal, get_args

import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.scanpaths.table import unlabelled, without

Family = Literal["position", "duration", "saccades", "pupil", "length", "areas"]
FAMILIES: tuple[Family, ...] = get_args(Family)

# These are hidden by taking their columns away...
_COLUMNS = {"duration": ["duration", "onset"], "pupil": ["pupil"], "areas": ["area"]}
# ...and these, which are all made of x and y, by their features' names. Some need two families.
_FEATURES = {
    "position": "x_|y_|xy_|eccentricity|fine_|coarse_",
    "saccades": "saccade_|distance_|heading_|turn_|horizontal_|path_length",
    "length": "fixation_count|viewing_time|path_length|fine_cells|coarse_cells",
}


def visible_columns(fixations: pd.DataFrame, families: Collection[str]) -> pd.DataFrame:
    if unknown := set(families) - set(FAMILIES):
        raise InputError(f"There is no family {listing(unknown)}. Choose from {listing(FAMILIES)}.")
    hidden = [name for family in _COLUMNS if family not in families for name in _COLUMNS[family]]
    return without(unlabelled(fixations), hidden)


def is_visible(feature: str, families: Collection[str]) -> bool:
    return not any(re.match(_FEATURES[family], feature) for family in hidden_by_name(families))


def hidden_by_name(families: Collection[str]) -> list[str]:
    return [family for family in _FEATURES if family not in families]
