"""The answer that opens the decoding report, in words."""

from gaze_kedro.reports.formats import gain_interval, percent, percent_interval
from gaze_kedro.scanpaths.design import assignment_of, stimulus_gives_task
from gaze_kedro.scanpaths.table import REAL
from gaze_kedro.scoring.results import DecodingResults

AUDIENCE = {
    "new_participants": "for new people",
    "new_participants_and_stimuli": "for new people on new stimuli",
    "within_participant": "for new trials of known people",
}
_SIGNIFICANCE = 0.05


def answer(results: DecodingResults) -> str:
    row = results.headline
    audience = AUDIENCE[row["protocol"]]
    score = (
        f"{row['decoder']} reaches {percent(row['balanced_accuracy'])}% balanced accuracy "
        f"(95% interval {percent_interval(row)}) against a chance of {percent(row['chance'])}%"
    )
    if confound := _confound(results):
        return f"No verdict: {score}, but {confound}"
    permutation = results.control("permutation")
    clear = row["ci_low"] > row["chance"]
    opening = f"The task can be decoded {audience}"
    if not clear:
        opening = f"This study does not show that the task can be decoded {audience}"
    elif permutation is not None and permutation["p_value"] > _SIGNIFICANCE:
        opening = (
            f"The task may be decodable {audience}, though the permutation test does not agree"
        )
    return f"{opening}: {score}; {_augmentation(results)}."


def cautions(results: DecodingResults) -> list[str]:
    found = []
    within = results.headline["protocol"] == "within_participant"
    if within and assignment_of(results.trials) == "blocks":
        found.append(
            "Tasks were done in blocks, and each block has trials in both training and test. The "
            "decoder can learn the block (calibration drift, fatigue) instead of the task."
        )
    if results.trials["participant"].nunique() == 1:
        found.append("There is one participant, so intervals resample trials, not people.")
    return found


def _confound(results: DecodingResults) -> str | None:
    protocol = results.headline["protocol"]
    if protocol != "new_participants_and_stimuli" and stimulus_gives_task(results.trials):
        return (
            "each stimulus has only one task, so task and stimulus cannot be told apart. "
            "Use protocol=new_participants_and_stimuli."
        )
    if protocol == "within_participant" and assignment_of(results.trials) == "participants":
        return (
            "each participant did only one task, so the decoder may recognise the person. "
            "Use protocol=new_participants."
        )
    return None


def _augmentation(results: DecodingResults) -> str:
    """Judged at the largest amount of each generator, not at the best one."""
    rows = results.headline_rows
    largest = rows[rows["generator"] != REAL].sort_values("synthetic_ratio").groupby("generator")
    clauses = []
    for name, group in largest:
        row = group.iloc[-1]
        effect = "made no clear difference"
        if row["gain_low"] > 0 or row["gain_high"] < 0:
            effect = "helped" if row["gain"] > 0 else "hurt"
        amount = f"{row['synthetic_ratio']:g}× {name} trials"
        clauses.append(f"{amount} {effect}, at {gain_interval(row)} points")
    return "adding " + ", and ".join(clauses) if clauses else "synthetic data was not tested"
