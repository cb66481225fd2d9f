"""What a verdict's reader must know beside it."""

import pandas as pd

from gaze_kedro.protocols.design import assignment_of, ordered_trials
from gaze_kedro.scanpaths.table import COVARIATE, OUTSIDE, TRIAL, StudyInfo, trials_of
from gaze_kedro.scoring.confounds import LOSSES, SETUPS
from gaze_kedro.scoring.evidence import Evidence
from gaze_kedro.scoring.metrics import metric_for

_CLUES = {
    "stimulus": "the stimulus",
    "trial_length": "trial length",
    "order": "the order of the trials",
    "trial_number": "the trial's number",
    "screen": "the screen",
    "scale": "the scale of the positions",
    "sampling_rate": "the sampling rate",
    "data_loss": "data loss",
    "missing_values": "the share of missing values",
}
_REMEDIES = {
    "stimulus": "There are too few stimuli per task to test on held-out ones.",
    "trial_length": "Too few trials are left once they are cut to one length.",
    "order": "Nearly everyone did the tasks in one order, so fatigue, practice or calibration "
    "drift would look like the task. Counterbalance the order.",
    "screen": "Record every task on the same screens.",
    "scale": "One task's positions are another's enlarged from the origin, as on another screen. "
    "If the screen was the same, say so in screen_width and screen_height columns.",
    "sampling_rate": "Record every task at the same sampling rates.",
    **dict.fromkeys(LOSSES, "The decoder may be reading the tracker's failures, not the gaze."),
}
_MATCH_GROUPS = "Record people who differ in the label and are alike in the covariates."
_FEW_PEOPLE = 10


def clue_name(control: str) -> str | None:
    """None for a row of the controls that is no single clue."""
    return control.removeprefix(COVARIATE) if control.startswith(COVARIATE) else _CLUES.get(control)


def cautions_for(evidence: Evidence) -> list[str]:
    confounds, trials = evidence.confounds, ordered_trials(evidence.chosen.fixations)
    assignment, people = assignment_of(trials), trials["participant"].nunique()
    label = StudyInfo.of(evidence.chosen.fixations).label
    cautions = list(dict.fromkeys(_REMEDIES.get(name, _MATCH_GROUPS) for name in confounds.lasting))
    if left_out := len(trials) - len(trials_of(evidence.judged.fixations)):
        cautions.append(
            f"{left_out} of {len(trials)} trials were too short for the analysis at equal length."
        )
    if "order" in confounds.found and "order" not in confounds.lasting:
        cautions.append(
            "The order of the tasks is unbalanced. The p-value allows for that, but the accuracy "
            "may owe something to it."
        )
    if "positions" in confounds.units:
        cautions.append(
            "Participants shared a sequence of tasks, so whole positions in it were shuffled too."
        )
    if "position" not in trials and assignment != "participants":
        cautions.append(
            "The order of the trials is unknown, so it was not checked: a fixed order of tasks "
            "would make drift look like the task. Trial numbers in viewing order would show it."
        )
    if assignment == "participants":
        cautions.append(
            f"The {label} differs between people, so anything else that goes with it, such as age "
            "or site, looks like it. study.columns.covariates tests those that you name."
        )
    if evidence.judged.score.get("r2", 1) <= 0 < evidence.judged.score["ci_low"]:
        cautions.append("The predictions follow the score, but err more than its mean does.")
    if assignment == "blocks" and "participants" not in evidence.judged.protocol:
        cautions.append(
            "Tasks were done in blocks, and each block has trials in both training and test. The "
            "decoder can learn the block (calibration drift, fatigue) instead of the task."
        )
    if people == 1:
        cautions.append("There is one participant, so intervals resample trials, not people.")
    elif people < _FEW_PEOPLE:
        cautions.append(f"With {people} participants, only a large effect can be shown.")
    cautions += _area_cautions(evidence.chosen.fixations, label)
    return cautions + _recording_cautions(evidence.controls, confounds.found)


def _recording_cautions(controls: pd.DataFrame, named: list[str]) -> list[str]:
    unequal = controls[controls["control"].isin(SETUPS + LOSSES) & (controls["p_value"] <= 0.01)]
    metric = metric_for(controls)
    return [
        f"The labels differ in {clue_name(control)}, which alone scores {metric.words(value)}."
        for control, value in zip(unequal["control"], unequal[metric.name], strict=True)
        if control not in named
    ]


def _area_cautions(fixations: pd.DataFrame, label: str) -> list[str]:
    if "area" not in fixations:
        return []
    visits = fixations[fixations["area"] != OUTSIDE].drop_duplicates([*TRIAL, "area"])
    shares = (
        pd.crosstab(visits["area"], visits["task"]) / trials_of(fixations)["task"].value_counts()
    )
    telling = shares.index[(shares.fillna(0).min(axis=1) == 0) & (shares.max(axis=1) > 0.5)]
    return [
        f"The area {name!r} is never visited under one {label}. If it did not exist there, its "
        "name gives the answer away."
        for name in telling[:3]
    ]
