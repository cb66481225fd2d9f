"""The one verdict that the terminal, the report and `verdict.json` give."""

from typing import Any, Literal

import pandas as pd

from gaze_kedro.scanpaths.table import StudyInfo, covariates_of
from gaze_kedro.scoring.cautions import cautions_for, clue_name
from gaze_kedro.scoring.confounds import CONFOUND_OF
from gaze_kedro.scoring.covariates import ALONE, WITH_GAZE
from gaze_kedro.scoring.evidence import Analysis, Evidence
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.permutations import SIGNIFICANCE
from gaze_kedro.scoring.scores import WHOLE

FORMAT_VERSION = 1
Outcome = Literal["decodable", "not_shown", "confounded"]

_FIGURES = ["balanced_accuracy", "r", "ci_low", "ci_high", "chance", "auc", "r2", "mae"]
AUDIENCE = {
    "new_participants": "for new people",
    "new_participants_and_stimuli": "for new people on held-out stimuli",
    "within_participant": "for new trials of known people",
    "new_stimuli": "for known people on held-out stimuli",
}


def judge(evidence: Evidence) -> dict[str, Any]:
    """The contents of `verdict.json`."""
    outcome, judged = _outcome(evidence), evidence.judged
    info = StudyInfo.of(evidence.chosen.fixations)
    return {
        "verdict": outcome,
        "confounds": list(
            dict.fromkeys(
                CONFOUND_OF.get(name) or clue_name(name) for name in evidence.confounds.found
            )
        ),
        "p_value": evidence.test and evidence.test.p_value,
        "sentence": _sentence(outcome, evidence),
        "covariates": _beyond_covariates(evidence),
        "cautions": cautions_for(evidence),
        **judged.score[["decoder", "protocol"]],
        **judged.score.filter(_FIGURES).dropna().astype(float),
        "people": evidence.people_figures,
        "label": info.label,
        "trials": scope(evidence),
        "study": info.name,
        "simulated": info.simulated,
        "format_version": FORMAT_VERSION,
    }


def scope(evidence: Evidence) -> str:
    """How much of each trial the verdict's analysis saw."""
    length = evidence.judged.length
    return WHOLE if length is None else f"first {length:.3g} {evidence.length_unit}"


def _outcome(evidence: Evidence) -> Outcome:
    if evidence.confounds.lasting:
        return "confounded"
    return "not_shown" if _shortfall(evidence) else "decodable"


def _shortfall(evidence: Evidence) -> str | None:
    """Why the analysis shows no decoding, if it does not."""
    score, test = evidence.judged.score, evidence.test
    if evidence.smallest_p > SIGNIFICANCE:
        return (
            f"the design is too small to reach p = {SIGNIFICANCE}, since about one shuffle in "
            f"{1 / evidence.smallest_p:.0f} gives the same grouping of trials"
        )
    if test is None or 1 / (1 + evidence.shuffle_count) > SIGNIFICANCE:
        return f"too few shuffles were asked for to reach p = {SIGNIFICANCE}"
    if test.p_value > SIGNIFICANCE:
        return "shuffled labels do as well too often"
    if score["ci_low"] <= score["chance"]:
        return "the interval includes chance, though it beats the shuffles in this sample"
    if evidence.confounds.covariates and _control(evidence, WITH_GAZE)["gain_low"] <= 0:
        return f"it adds nothing clear to {_named(evidence.confounds.covariates)}"
    return None


def _sentence(outcome: Outcome, evidence: Evidence) -> str:
    judged, confounds = evidence.judged, evidence.confounds
    setting = AUDIENCE[judged.protocol]
    if judged.length is not None:
        setting += f" at equal length (each trial's {scope(evidence)})"
    result, label = _result(judged.score), StudyInfo.of(evidence.chosen.fixations).label
    if outcome == "confounded":
        return (
            f"The {label} is confounded with {_named(confounds.lasting)}, so this study cannot "
            f"show whether gaze reveals it: {setting}, {result}, but "
            f"{_alone(evidence, confounds.found)}."
        )
    if evidence.test:
        result += f", p = {evidence.test.p_value:.2g}"
    if judged is not evidence.chosen:
        result += f"; {_as_chosen(evidence.chosen, judged)}"
    if confounds.found:
        link = ";" if judged is evidence.chosen else ", where"
        result += f"{link} {_alone(evidence, confounds.found)}"
    if outcome == "decodable":
        verb = "predicted" if "r" in judged.score else "decoded"
        return f"The {label} can be {verb} {setting}: {result}."
    return (
        f"This study does not show that gaze reveals the {label} {setting}, because "
        f"{_shortfall(evidence)}: {result}."
    )


def _result(score: pd.Series) -> str:
    metric = metric_for(score)
    value, interval = metric.words(score[metric.name]), f"(95% interval {metric.interval(score)})"
    start = f"{score['decoder']} reaches {value}"
    if "r" in score:
        return (
            f"{start} {interval}, R² = {metric.number(score['r2'])} and a mean error of "
            f"{score['mae']:.3g} against {score['baseline_mae']:.3g} for predicting the mean"
        )
    chance = metric.words(score["chance"])
    return f"{start} balanced accuracy {interval} against a chance of {chance}"


def _as_chosen(chosen: Analysis, judged: Analysis) -> str:
    kept = [] if judged.length is None else ["whole trials"]
    if judged.protocol != chosen.protocol:
        changes = {"participants": "known people", "stimuli": "known stimuli"}
        kept += [
            words
            for part, words in changes.items()
            if part in judged.protocol and part not in chosen.protocol
        ]
    metric = metric_for(chosen.score)
    return f"with {' and '.join(kept)} it reaches {metric.words(chosen.score[metric.name])}"


def _alone(evidence: Evidence, names: list[str]) -> str:
    metric = metric_for(evidence.controls)
    scores = evidence.controls.set_index("control")[metric.name]
    scores["order"] = scores.reindex(["order", "trial_number"]).max()
    clauses = (
        f"{clue_name(n)} alone scores {metric.words(scores[n])}" for n in names if n in scores
    )
    return " and ".join(clauses)


def _beyond_covariates(evidence: Evidence) -> str | None:
    if not (names := covariates_of(evidence.chosen.fixations)):
        return None
    alone, both = (_control(evidence, name) for name in (ALONE, WITH_GAZE))
    metric = metric_for(alone)
    over = " over chance" if alone[metric.name] < evidence.judged.score["chance"] else ""
    return (
        f"A model of {_named(names)} scores {metric.words(alone[metric.name])}, and with gaze "
        f"{metric.words(both[metric.name])}: a gain of {metric.gain(both)}{over}."
    )


def _control(evidence: Evidence, name: str) -> pd.Series:
    return evidence.controls.set_index("control").loc[name]


def _named(controls: list[str]) -> str:
    return " and ".join(str(clue_name(name)) for name in controls)


def sentences_of(verdict: dict[str, Any]) -> list[str]:
    """All that a verdict says, but for its cautions. Confounded figures are not repeated."""
    people = verdict["verdict"] != "confounded" and verdict["people"]
    return list(
        filter(None, [verdict["sentence"], people and people["sentence"], verdict["covariates"]])
    )
