from typing import Any

import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.options import DecodingOptions
from gaze_kedro.generators.synthesis import SynthesisOptions
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.prediction.preparation import preparation_of
from gaze_kedro.prediction.saved import fit_for_saving
from gaze_kedro.protocols.splits import SplitOptions, held_out_splits, iter_splits
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports.decoding import decoding_report
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.table import StudyInfo
from gaze_kedro.scoring.crossval import augmented_rounds, predict_rounds, real_rounds
from gaze_kedro.scoring.evidence import Examiner
from gaze_kedro.scoring.explanations import accuracy_by_viewing, feature_importance
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.scores import KEY, WHOLE, headline_predictions, score_predictions
from gaze_kedro.scoring.verdict import judge, scope


def decode_real_trials(
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    rounds = list(real_rounds(iter_splits(fixations, folds), splits.pooled_repeats, seed))
    rows = predict_rounds(rounds, options.specs(), seed, compute, "Decoding, real trials only")
    return StudyInfo.of(fixations).mark(rows)


def decode_with_synthetic_trials(
    synthetic: pd.DataFrame,
    synthesis: SynthesisOptions,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    every = iter_splits(fixations, folds)
    rounds = list(augmented_rounds(every, synthetic, synthesis, splits.pooled_repeats, seed))
    description = f"Decoding with {synthetic['generator'].iloc[0]}"
    rows = predict_rounds(rounds, options.specs(), seed, compute, description)
    return StudyInfo.of(fixations).mark(rows)


def reach_verdict(
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    predictions: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    """The verdict, the controls behind it, and the predictions that it rests on."""
    evidence = Examiner(splits, options, seed, compute).examine(fixations, folds, predictions)
    tests = pd.DataFrame([evidence.test.as_row()] if evidence.test else [])
    controls = pd.concat([evidence.controls, tests], ignore_index=True)
    info, judged = StudyInfo.of(fixations), evidence.judged.predictions
    return judge(evidence), info.mark(controls), info.mark(judged.assign(trials=scope(evidence)))


def score_decoders(
    fixations: pd.DataFrame,
    judged: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    *branches: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The verdict's analysis comes last, if it is not among the others."""
    predictions, info = pd.concat(branches, ignore_index=True), StudyInfo.of(fixations)
    scores = pd.concat(
        score_predictions(rows, options.resamples, seed).assign(trials=trials)
        for rows, trials in ((predictions, WHOLE), (judged, judged["trials"].iloc[0]))
    )
    scores = scores.drop_duplicates([*KEY, "trials"], ignore_index=True)
    return info.mark(predictions), info.mark(scores)


def explain_decoding(
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    splits, info = list(held_out_splits(fixations, folds)), StudyInfo.of(fixations)
    headline = options.spec(options.headline)
    curve = accuracy_by_viewing(fixations, splits, headline, options.resamples, seed, compute)
    return info.mark(feature_importance(splits, seed, compute)), info.mark(curve)


def fit_final_decoder(
    fixations: pd.DataFrame,
    predictions: pd.DataFrame,
    verdict: dict[str, Any],
    study: StudyOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> bytes:
    spec = options.spec(options.headline)
    given = {
        "spec": spec,
        "fixations": fixations,
        "held_out": headline_predictions(predictions, spec.name),
        "preparation": preparation_of(study),
        "verdict": verdict["sentence"],
        "seed": seed,
    }
    job = Job(fit_for_saving, given, (spec.module,), depends_on=StudyInfo.of(fixations))
    return run_jobs([job], compute, f"Fitting {spec.name} on all trials")[0]


def write_decoding_report(
    stimuli: Stimuli,
    fixations: pd.DataFrame,
    verdict: dict[str, Any],
    scores: pd.DataFrame,
    controls: pd.DataFrame,
    real_predictions: pd.DataFrame,
    importance: pd.DataFrame,
    viewing: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
    *training_summaries: pd.DataFrame,
) -> Report:
    fits = pd.concat(training_summaries) if training_summaries else None
    results = DecodingResults(
        fixations,
        verdict,
        scores,
        controls,
        real_predictions,
        importance,
        viewing,
        fits,
        options,
        seed,
    )
    given = {"results": results, "stimuli": stimuli}
    return reused_report(decoding_report, given, StudyInfo.of(fixations), compute, stimuli.paths)
