"""Which frames a policy learns from, and which it is tested on."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError, listing

# Within one recording, frames this near a test frame look the same, so they are not trained on.
_GAP_SHARE = 0.02


def with_roles(demonstrations: pd.DataFrame, held_out: float | tuple[str, ...]) -> pd.DataFrame:
    """A share holds out the last recordings, or the end of the only one."""
    flight, names = pd.factorize(demonstrations["flight"])
    if isinstance(held_out, tuple):
        folders = demonstrations["log"].map(lambda log: Path(log).parent.name)
        tested = folders.isin(held_out)
        if set(held_out) - set(folders) or tested.all():
            raise InputError(
                f"gril.demonstrations.held_out is {listing(held_out)}. Name some, and not all, of "
                f"the folders {listing(folders.unique())}."
            )
        return demonstrations.assign(role=np.where(tested, "test", "train"))
    if len(names) > 1:
        trained = max(len(names) - math.ceil(round(held_out * len(names), 6)), 1)
        return demonstrations.assign(role=np.where(flight < trained, "train", "test"))
    left = 1 - np.arange(len(flight)) / len(flight)
    stages = [left <= held_out, left <= (held_out and held_out + _GAP_SHARE)]
    return demonstrations.assign(role=np.select(stages, ["test", "unused"], "train"))
