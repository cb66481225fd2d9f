"""How a trial visits the areas of interest."""

from itertools import permutations

import numpy as np
import pandas as pd

from gaze_kedro.scanpaths.segments import Segments, divide
from gaze_kedro.scanpaths.table import OUTSIDE
from gaze_kedro.scanpaths.timing import beginnings

# The most visited get features of their own. Transitions grow with the square of their number.
_MOST_AREAS, _MOST_IN_TRANSITIONS = 30, 6


def main_areas(fixations: pd.DataFrame) -> list[str]:
    counts = fixations["area"].astype(object).value_counts().drop(OUTSIDE, errors="ignore")
    return sorted(counts.index, key=lambda name: (-counts[name], name))[:_MOST_AREAS]


def area_features(
    fixations: pd.DataFrame, trials: Segments, names: list[str]
) -> dict[str, np.ndarray]:
    """All are NaN for a trial whose areas are unknown."""
    area = fixations["area"].astype(object)
    code = pd.factorize(area)[0].astype(float)
    inside, entering = (area.notna() & (area != OUTSIDE)).to_numpy(), trials.step(code) != 0
    dwell = np.ones(len(area))
    if "duration" in fixations:
        dwell = np.nan_to_num(fixations["duration"].to_numpy(float))
    place, start, total = (
        pd.Index(names).get_indexer(area),
        beginnings(fixations),
        trials.sum(dwell),
    )

    features = {"area_dwell": divide(trials.sum(dwell * inside), total)}
    for index, name in enumerate(names):
        here = place == index
        features |= {
            f"area_dwell:{name}": divide(trials.sum(dwell * here), total),
            f"area_entry:{name}": np.fmin.reduceat(np.where(here, start, np.nan), trials.starts),
            f"area_revisits:{name}": np.maximum(trials.sum(here & entering) - 1, 0),
        }
    # A transition leads from one area to the next, over any fixations outside them.
    earlier = pd.DataFrame({"code": code, "place": place}).where(pd.Series(inside), axis=0)
    earlier = earlier.groupby(trials.trial).shift().groupby(trials.trial).ffill()
    moves = inside & (earlier["code"].notna() & (earlier["code"] != code)).to_numpy()
    origin, count = earlier["place"].to_numpy(), trials.sum(moves)
    features["area_transitions"] = count / trials.lengths
    for (left, first), (entered, second) in permutations(
        enumerate(names[:_MOST_IN_TRANSITIONS]), 2
    ):
        these = trials.sum(moves & (origin == left) & (place == entered))
        features[f"area_transition:{first}>{second}"] = these / np.maximum(count, 1)
    known = trials.sum(area.notna().to_numpy()) > 0
    return {name: np.where(known, values, np.nan) for name, values in features.items()}
