from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.study import detect_and_clean, read_files
from gaze_kedro.reports.benchmark import benchmark_report
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.table import StudyInfo
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds, usable_decoders
from gaze_kedro.scoring.evidence import Examiner
from gaze_kedro.scoring.scores import compare_decoders, score_predictions
from gaze_kedro.scoring.standings import at_most, standings
from gaze_kedro.scoring.verdict import judge


def read_benchmark_study(
    study: StudyOptions,
    downloads: Path,
    most_trials: int | None,
    seed: int,
    compute: ComputeOptions,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    recorded = read_files(study, downloads, seed, compute)
    fixations = detect_and_clean(recorded, study, compute=compute).fixations
    return at_most(fixations, most_trials, seed), recorded.sources


def score_benchmark_study(
    fixations: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
    *decoders: DecoderSpec,
) -> pd.DataFrame:
    """Every decoder on the folds and trials that the headline's verdict rests on."""
    info, fixations = StudyInfo.of(fixations), fixations.drop(columns="score", errors="ignore")
    headline, *others = usable_decoders([options.bind(d, "task") for d in decoders], compute)
    folds = make_folds(fixations, splits.usual_protocol(fixations), splits, seed)

    def predict(table: pd.DataFrame, plan: pd.DataFrame, specs: list[DecoderSpec]) -> pd.DataFrame:
        rounds = list(real_rounds(iter_splits(table, plan), splits.pooled_repeats, seed))
        return predict_rounds(rounds, specs, seed, compute, f"Decoding {info.name}")

    examiner = Examiner(splits, options, headline, seed, compute)
    evidence = examiner.examine(fixations, folds, predict(fixations, folds, [headline]))
    judged, verdict = evidence.judged, judge(evidence)
    rest = [predict(judged.fixations, judged.folds, others)] if others else []
    predictions = pd.concat([judged.predictions, *rest], ignore_index=True)
    gains = compare_decoders(predictions, options.resamples, seed, against=headline.name)
    rows = score_predictions(predictions, options.resamples, seed)
    rows = rows[
        [
            "decoder",
            "protocol",
            "balanced_accuracy",
            "ci_low",
            "ci_high",
            "chance",
            "auc",
            "n_test_real",
        ]
    ]
    return rows.merge(gains.drop(columns="against"), how="left").assign(
        trials=verdict["trials"],
        verdict=verdict["verdict"],
        confounds=", ".join(verdict["confounds"]),
        simulated=info.simulated,
        citation=info.citation,
    )


def rank_decoders(**studies: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not studies:
        raise InputError("The benchmark has no study. Set benchmark.studies or benchmark.path.")
    scores = pd.concat(studies, names=["study"]).reset_index(level="study").reset_index(drop=True)
    return scores, standings(scores).assign(simulated=scores["simulated"].any())


def write_benchmark_report(scores: pd.DataFrame, ranked: pd.DataFrame) -> Report:
    return benchmark_report(scores, ranked)
