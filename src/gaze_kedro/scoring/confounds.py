"""Which controls give the task away, and what would remove them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.protocols.design import assignment_of
from gaze_kedro.protocols.shuffles import (
    Unit,
    agreement,
    share_unchanged,
    shuffled_targets,
    targets_of,
    task_codes,
)
from gaze_kedro.protocols.splits import Mask
from gaze_kedro.scanpaths.table import covariates_of
from gaze_kedro.scoring.controls import drift_p_value
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.permutations import SIGNIFICANCE

SETUPS, LOSSES = ("screen", "scale", "sampling_rate"), ("data_loss", "missing_values")
# The name that `verdict.json` gives to what each control measures.
CONFOUND_OF = {
    "stimulus": "stimulus",
    "trial_length": "trial_length",
    "order": "order",
    **dict.fromkeys(SETUPS + LOSSES, "recording"),
}
_BEYOND_DOUBT, _SUSPECT = 0.01, 0.2
# Shares of the way from chance: to a perfect score, and to the headline's.
_NEARLY_PERFECT, _MUCH_OF_THE_HEADLINE, _ABOUT_AS_WELL = 0.8, 0.5, 0.75
# Above this kappa, the participants' sequences of tasks are one and the same.
_FIXED_ORDER = 0.6
_DRAWS = 999


@dataclass
class Confounds:
    """`found` names controls; `lasting` are those of them that no analysis removes.

    `units` are what the shuffles must move for the test to allow for the others.
    """

    units: list[Unit]
    found: list[str] = field(default_factory=list)
    lasting: list[str] = field(default_factory=list)
    covariates: list[str] = field(default_factory=list)


def find_confounds(
    trials: pd.DataFrame,
    masks: Sequence[Mask],
    controls: pd.DataFrame,
    headline: pd.Series,
    seed: int,
) -> Confounds:
    confounds = Confounds([assignment_of(trials)])
    # Shuffles of whole people leave a control little power, so less must be enough there.
    share = _MUCH_OF_THE_HEADLINE if confounds.units == ["participants"] else _ABOUT_AS_WELL
    telling = [row["control"] for _, row in controls.iterrows() if _tells(row, headline, share)]
    strong = controls["control"][_explains(controls, headline, _MUCH_OF_THE_HEADLINE)]
    confounds.lasting = [name for name in strong if name in SETUPS and name in telling]
    confounds.found = [name for name in ("stimulus", "trial_length") if name in telling]
    confounds.found += confounds.lasting
    confounds.covariates = [name for name in covariates_of(trials) if name in telling]
    if "stimulus" in telling:
        confounds.units.append("stimuli")
    if {"order", "trial_number"} & set(telling):
        _allow_for_order(confounds, trials, masks, seed)
    return confounds


def weigh_covariates(
    confounds: Confounds, names: list[str], rows: pd.DataFrame, chance: float
) -> None:
    """`rows` are the covariates' joint score, which may tell where no one does, and with gaze."""
    alone, with_gaze = rows.iloc[0], rows.iloc[1]
    if alone["ci_low"] > chance and not confounds.covariates:
        confounds.covariates = names
    confounds.found += confounds.covariates
    lift = alone[metric_for(alone).name] - chance
    if lift >= _NEARLY_PERFECT * (1 - chance) and with_gaze["gain_low"] <= 0:
        confounds.lasting += confounds.covariates


def explaining_losses(controls: pd.DataFrame, headline: pd.Series) -> list[str]:
    """The kinds of data loss that alone score about as well as a headline above chance."""
    rows = controls[controls["control"].isin(LOSSES) & (controls["p_value"] <= SIGNIFICANCE)]
    names = rows["control"][_explains(rows, headline, _ABOUT_AS_WELL)]
    return list(names) if headline["ci_low"] > headline["chance"] else []


def _explains(controls: pd.DataFrame | pd.Series, headline: pd.Series, share: float) -> pd.Series:
    chance, name = headline["chance"], metric_for(headline).name
    return controls[name] - chance >= share * (headline[name] - chance)


def smallest_p(trials: pd.DataFrame, unit: Unit, seed: int) -> float:
    shuffles = shuffled_targets(trials, unit, rng_for(seed, "smallest p"), _DRAWS)
    return share_unchanged(targets_of(trials), shuffles)


def _tells(control: pd.Series, headline: pd.Series, share: float) -> bool:
    """Beyond doubt, or strong enough to account for the headline in a study too small to tell."""
    chance = headline["chance"]
    lift = control[metric_for(headline).name] - chance
    if lift >= _NEARLY_PERFECT * (1 - chance) or (lift > 0 and control["p_value"] <= _BEYOND_DOUBT):
        return True
    much = _explains(control, headline, share)
    return bool(much and headline["ci_low"] > chance and control["p_value"] <= _SUSPECT)


def _allow_for_order(
    confounds: Confounds, trials: pd.DataFrame, masks: Sequence[Mask], seed: int
) -> None:
    # Tasks that are mixed through the session are out of a drift's reach, even if everyone had
    # the same sequence. That sequence is then one draw, so whole positions are shuffled.
    mixed = confounds.units[0] == "trials" and drift_p_value(trials, masks, seed) > SIGNIFICANCE
    if mixed and smallest_p(trials, "positions", seed) <= SIGNIFICANCE:
        confounds.units.append("positions")
        return
    if "participants" not in confounds.units:
        confounds.units.append("participants")
    trials = trials.drop(columns="score", errors="ignore")  # Its halves show the order as well.
    sessions = shuffled_targets(trials, "participants", rng_for(seed, "order"), _DRAWS)
    fixed = agreement(task_codes(trials), sessions) > _FIXED_ORDER
    confounds.found.append("order")
    if fixed or share_unchanged(task_codes(trials), sessions) > SIGNIFICANCE:
        confounds.lasting.append("order")
