from dataclasses import replace
from typing import Any

import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job, call_by_name
from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.synthesis import SynthesisOptions
from gaze_kedro.pipelines.reuse import reused_report
from gaze_kedro.prediction.preparation import preparation_of
from gaze_kedro.prediction.saved import fit_for_saving
from gaze_kedro.protocols.splits import SplitOptions, iter_splits
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports.decoding import decoding_report
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.table import StudyInfo, target_of
from gaze_kedro.scoring.augmentation import Augmenter
from gaze_kedro.scoring.crossval import (
    predict_rounds,
    real_rounds,
    usable_decoders,
)
from gaze_kedro.scoring.evidence import Examiner
from gaze_kedro.scoring.learning_curves import (
    GAIN_COLUMNS,
    accuracy_by_people,
    curve_splits,
    gain_by_people,
)
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.people import check_positive
from gaze_kedro.scoring.reliance import cues, reliance
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.scores import (
    KEY,
    WHOLE,
    compare_decoders,
    headline_predictions,
    score_predictions,
)
from gaze_kedro.scoring.verdict import judge, scope
from gaze_kedro.scoring.viewing import accuracy_by_viewing


def reach_verdict(
    headline: DecoderSpec,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The verdict, its controls, its predictions per trial and per person, and those on `folds`."""
    check_positive(fixations, options.positive)
    [spec] = usable_decoders([options.bind(headline, target_of(fixations))], compute)
    rounds = list(real_rounds(iter_splits(fixations, folds), splits.pooled_repeats, seed))
    predictions = predict_rounds(rounds, [spec], seed, compute, f"Decoding with {spec.name}")
    evidence = Examiner(splits, options, spec, seed, compute).examine(fixations, folds, predictions)
    tests = pd.DataFrame([evidence.test.as_row(metric_for(fixations))] if evidence.test else [])
    controls = pd.concat([evidence.controls, tests], ignore_index=True)
    judged = evidence.judged.predictions.assign(trials=scope(evidence))
    mark = StudyInfo.of(fixations).mark
    return judge(evidence), mark(controls), mark(judged), mark(evidence.people), mark(predictions)


def decode_real_trials(
    predictions: pd.DataFrame,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
    *decoders: DecoderSpec,
) -> pd.DataFrame:
    """Adds the other decoders' predictions to those of the first, the headline."""
    _, *specs = usable_decoders([options.bind(d, target_of(fixations)) for d in decoders], compute)
    if not specs:
        return predictions
    rounds = list(real_rounds(iter_splits(fixations, folds), splits.pooled_repeats, seed))
    rows = predict_rounds(rounds, specs, seed, compute, "Decoding, real trials only")
    mark = StudyInfo.of(fixations).mark
    return mark(pd.concat([predictions, mark(rows)], ignore_index=True))


def decode_with_synthetic_trials(
    generator: GeneratorSpec,
    synthetic: pd.DataFrame,
    synthesis: SynthesisOptions,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    splits: SplitOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
    *decoders: DecoderSpec,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The predictions, and the gains with fewer people, for which a GAN is too slow."""
    specs = usable_decoders([options.bind(d, "task") for d in decoders], compute)
    augmenter = Augmenter(generator, specs, synthesis, seed, compute)
    rows = augmenter.predict(list(iter_splits(fixations, folds)), synthetic, splits.pooled_repeats)
    traced = [s for s in specs if s is specs[0] or s.name in synthesis.curve_decoders]
    gains = gain_by_people(
        curve_splits(fixations, folds), replace(augmenter, decoders=traced), options
    )
    curve = pd.DataFrame([] if generator.is_slow else gains, columns=GAIN_COLUMNS)
    mark = StudyInfo.of(fixations).mark
    return mark(rows), mark(curve)


def score_decoders(
    fixations: pd.DataFrame,
    judged: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    *branches: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The first branch is of real trials only. The verdict's analysis comes last, if it is new."""
    predictions, mark = pd.concat(branches, ignore_index=True), StudyInfo.of(fixations).mark
    scores = pd.concat(
        score_predictions(rows, options.resamples, seed).assign(trials=trials)
        for rows, trials in ((predictions, WHOLE), (judged, judged["trials"].iloc[0]))
    )
    scores = scores.drop_duplicates([*KEY, "trials"], ignore_index=True)
    return predictions, mark(scores), mark(compare_decoders(branches[0], options.resamples, seed))


def explain_decoding(
    features: pd.DataFrame,
    predictions: pd.DataFrame,
    headline: DecoderSpec,
    fixations: pd.DataFrame,
    folds: pd.DataFrame,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> list[pd.DataFrame]:
    headline = options.bind(headline, target_of(fixations))
    splits = curve_splits(fixations, folds)
    everyone = headline_predictions(predictions, headline.name)
    tested = everyone[everyone["fold"] < len(splits)]
    tables = [
        reliance(splits, headline, options.resamples, seed, compute),
        cues(everyone, features, options.resamples, seed),
        accuracy_by_viewing(fixations, splits, tested, headline, options.resamples, seed, compute),
        accuracy_by_people(splits, tested, headline, options, seed, compute),
    ]
    return list(map(StudyInfo.of(fixations).mark, tables))


def tabulate_features(
    fixations: pd.DataFrame, options: DecodingOptions, compute: ComputeOptions
) -> pd.DataFrame:
    given = {"fixations": fixations, "families": options.families, "own": options.own_features}
    job = call_by_name("gaze_kedro.scanpaths.features.feature_table", given, options.own_modules)
    return StudyInfo.of(fixations).mark(run_jobs([job], compute, None)[0])


def fit_final_decoder(
    predictions: pd.DataFrame,
    headline: DecoderSpec,
    fixations: pd.DataFrame,
    verdict: dict[str, Any],
    study: StudyOptions,
    options: DecodingOptions,
    seed: int,
    compute: ComputeOptions,
) -> bytes:
    spec = options.bind(headline, target_of(fixations))
    given = {
        "spec": spec,
        "fixations": fixations,
        "held_out": headline_predictions(predictions, spec.name),
        "preparation": preparation_of(study),
        "verdict": verdict["sentence"],
        "seed": seed,
    }
    job = Job(fit_for_saving, given, spec.modules, depends_on=StudyInfo.of(fixations))
    return run_jobs([job], compute, f"Fitting {spec.name} on all trials")[0]


def write_decoding_report(
    stimuli: Stimuli, options: DecodingOptions, seed: int, compute: ComputeOptions, **inputs: Any
) -> Report:
    """`inputs` are the tables of `DecodingResults`, each decoder, and each generator's fits."""
    summaries = [inputs.pop(name) for name in list(inputs) if name.endswith(".training_summary")]
    gains = [inputs.pop(name) for name in list(inputs) if name.endswith(".gain_by_people")]
    decoders = [inputs.pop(name) for name in list(inputs) if name.endswith(".decoder")]
    ran = {spec.name: spec for spec in decoders}
    results = DecodingResults(
        **inputs,
        decoders=[ran[name] for name in inputs["scores"]["decoder"].unique() if name in ran],
        fits=pd.concat(summaries) if summaries else None,
        gains=[row for table in gains for row in table.to_dict("records")],
        options=options,
        seed=seed,
    )
    given = {"results": results, "stimuli": stimuli}
    return reused_report(decoding_report, given, results.info, compute, stimuli.paths)
