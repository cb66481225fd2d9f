import pandas as pd

from gaze_kedro.compute.jobs import reused, run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.crossval import augmented_rounds, predict_rounds, real_rounds
from gaze_kedro.decoders.options import DecodingOptions
from gaze_kedro.decoders.storage import fit_for_saving
from gaze_kedro.generators.synthesis import SynthesisOptions
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports.decoding import decoding_report
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.splits import SplitOptions, held_out_splits, iter_splits
from gaze_kedro.scanpaths.table import StudyInfo, trials_of
from gaze_kedro.scoring.controls import run_controls
from gaze_kedro.scoring.explanations import accuracy_by_viewing, feature_importance
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.scores import score_predictions


def decode_real_trials(
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    rounds = list(real_rounds(iter_splits(fixations, folds), splits.pooled_repeats, seed))
    return predict_rounds(rounds, options.specs(), seed, compute, "Decoding, real trials only")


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
    return predict_rounds(rounds, options.specs(), seed, compute, description)


def score_decoders(
    fixations: pd.DataFrame, options: DecodingOptions, seed: int, *branches: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    predictions, info = pd.concat(branches, ignore_index=True), StudyInfo.of(fixations)
    scores = score_predictions(predictions, options.resamples, seed)
    return info.mark(predictions), info.mark(scores)


def score_controls(
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    given = {
        "trials": trials_of(fixations),
        "splits": list(held_out_splits(fixations, folds)),
        "permutations": options.permutations,
        "resamples": options.resamples,
        "seed": seed,
    }
    return StudyInfo.of(fixations).mark(reused(Job(run_controls, given), compute))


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
    folds: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> bytes:
    """Takes `folds` only to wait for the checks that making them runs."""
    spec = options.spec(options.headline)
    given = {"spec": spec, "fixations": fixations, "seed": seed}
    job = Job(fit_for_saving, given, (spec.module,), depends_on=StudyInfo.of(fixations))
    return run_jobs([job], compute, f"Fitting {spec.name} on all trials")[0]


def write_decoding_report(
    stimuli: Stimuli,
    fixations: pd.DataFrame,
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
        fixations, scores, controls, real_predictions, importance, viewing, fits, options, seed
    )
    given = {"results": results, "stimuli": stimuli}
    return reused_report(decoding_report, given, StudyInfo.of(fixations), compute, stimuli.paths)
