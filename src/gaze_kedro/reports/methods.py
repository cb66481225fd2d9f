"""A run's methods, in sentences that can go into a paper. They say only what the run knows."""

import re
from importlib.metadata import version

import numpy as np

from gaze_kedro.reports.formats import counted
from gaze_kedro.scanpaths.setup import lost_shares, shows_losses
from gaze_kedro.scanpaths.timing import viewing_times
from gaze_kedro.scoring.augmentation import SLOW_GENERATORS_WEIGHT, WEIGHTS
from gaze_kedro.scoring.cautions import clue_name
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.scores import WHOLE
from gaze_kedro.scoring.verdict import AUDIENCE

_FAMILIES = {
    "position": ("x_mean", "fixation positions and their coverage of the screen"),
    "duration": ("duration_mean", "fixation durations"),
    "saccades": ("saccade_mean", "saccade amplitudes, directions and turns"),
    "pupil": ("pupil_mean", "pupil size"),
    "length": ("fixation_count", "trial length"),
    "areas": ("area_", "visits to areas of interest"),
    "own": ("own_", "features of our own"),
}
_SHUFFLED = {
    "participants": "whole participants",
    "blocks": "each participant's blocks",
    "trials": "each participant's trials",
    "stimuli": "whole stimuli",
    "positions": "whole positions in the session",
}
_FOLDS = {
    "new_participants": "whole participants",
    "new_participants_and_stimuli": "participants crossed with stimuli, both held out",
    "within_participant": "each participant's trials",
}
_LAYOUT_NOTE = re.compile(
    r"\d+ file\(s\) read as (?P<kind>\w+) \((?P<format>.*?)\): .*; positions in (?P<unit>.*)\.$"
)


def methods_of(results: DecodingResults) -> list[str]:
    """A paragraph each on the data, the decoder, the test, and any synthetic trials."""
    parts = (_data, _decoder, _validation, _controls, _synthetic)
    return [" ".join(sentences) for part in parts if (sentences := part(results))]


def _data(results: DecodingResults) -> list[str]:
    fixations, trials, info = results.fixations, results.trials, results.info
    target = "a score" if "score" in trials else f"one of {trials['task'].nunique()} labels"
    people = counted(trials["participant"].nunique(), "participant")
    stimuli = f" on {trials['stimulus'].nunique()} stimuli" if "stimulus" in trials else ""
    sentences = [
        f"We analysed {len(fixations):,} {'simulated ' * info.simulated}fixations in "
        f"{len(trials):,} trials of {people}{stimuli}, "
        f"each trial with {target} ({info.label}).",
        *filter(None, map(_as_prose, info.notes)),
    ]
    if "sampling_hz" in trials and trials["sampling_hz"].notna().any():
        low, high = trials["sampling_hz"].quantile([0.05, 0.95]).round()
        sentences.append(f"Gaze was sampled at {low:g}{f' to {high:g}' * (high > low)} Hz.")
    else:
        sentences.append("[The files do not give the sampling rate: add it.]")
    if shows_losses(fixations):
        lost = np.average(lost_shares(fixations), weights=viewing_times(fixations) + 1e-9)
        sentences.append(f"In the trials kept, {lost:.1%} of the viewing time had no gaze.")
    return [*sentences, "[Add the tracker's model, its calibration and its own fixation settings.]"]


def _as_prose(note: str) -> str:
    """A note from reading, less the names of columns, files and parameters."""
    if layout := _LAYOUT_NOTE.match(note):
        own = " Fixations were taken as the files gave them." * (layout["kind"] == "fixations")
        return (
            "The files ({format}) held {kind}, with positions in {unit}.".format(
                **layout.groupdict()
            )
            + own
        )
    return "" if note.startswith("Passed over") else re.sub(r" \(study\.[\w.]+\)", "", note)


def _decoder(results: DecodingResults) -> list[str]:
    headline, names = results.decoders[0], results.features.columns
    seen = [words for start, words in _FAMILIES.values() if names.str.startswith(start).any()]
    sentences = [
        f"With gaze-kedro {version('gaze-kedro')}, each trial was described by {'; '.join(seen)}.",
        f"The decoder, {headline.name}, was named before the analysis.",
    ]
    if not headline.has_stand_in:
        settings = ", ".join(f"{key} = {value}" for key, value in headline.settings.items())
        means = " It saw only each trial's means." * (results.options.features == "means")
        return [*sentences, f"Its settings were {settings or 'the defaults'}.{means}"]
    sentences.append(
        "It blends extremely randomised trees and linear and kernel "
        "ridge regressions on those features, and ridge regressions on maps of where and when the "
        "gaze fell, also per stimulus where training shared it. Their weights were learned on up "
        "to five inner folds of the training data."
    )
    centred = "Features were centred on each person's own unlabelled trials."
    return sentences + [centred] * results.options.centre_people


def _validation(results: DecodingResults) -> list[str]:
    predictions, protocol = results.headline_predictions, results.headline["protocol"]
    repeats, scored = len(predictions) // len(results.trials), "score" in results.trials
    variance = "a jackknife" if scored else f"{results.options.resamples:,} bootstrap resamples"
    return [
        f"Trials were split into {predictions['fold'].nunique() // repeats} folds of "
        f"{_FOLDS.get(protocol, protocol)}{f', {repeats} times over' * (repeats > 1)} (seed "
        f"{results.seed}).",
        "Everything that learns saw only a fold's training trials, and every test trial was real.",
        "We report "
        f"{'the correlation of predicted and true scores' if scored else 'balanced accuracy'}.",
        f"Its 95% intervals take their variance from {variance} of participants, and of stimuli "
        "where those are held out; they use Student's t, and are widened because folds share "
        "training data.",
    ]


def _controls(results: DecodingResults) -> list[str]:
    verdict, sentences = results.verdict, []
    if clues := list(filter(None, map(clue_name, results.controls["control"]))):
        found = ", ".join(name.replace("_", " ") for name in verdict["confounds"]) or "none"
        sentences.append(
            f"As possible confounds we tested, each without gaze: {'; '.join(clues)}. Found: "
            f"{found}."
        )
    if verdict["trials"] != WHOLE or verdict["protocol"] != results.headline["protocol"]:
        cut = "" if verdict["trials"] == WHOLE else f", from each trial's {verdict['trials']}"
        sentences.append(
            f"The verdict therefore rests on decoding {AUDIENCE[verdict['protocol']]}{cut}."
        )
    if (test := results.control("permutation")) is None:
        return [*sentences, "No permutation test was run."]
    how = (
        "For each we refitted a stand-in that sees all that the ensemble sees: its ridge members, "
        "a kernel ridge in place of its trees, and the best of three fixed blends, chosen alike "
        "for true and shuffled labels."
        if results.decoders[0].has_stand_in
        else "For each we refitted the decoder, and stopped once five shuffles had matched the "
        "true labels (Besag & Clifford 1991)."
    )
    return [
        *sentences,
        f"The p-value comes from {test['permutations']:.0f} shuffles of "
        f"{_SHUFFLED[test['shuffled']]}.",
        how,
        "Where the design calls for several kinds of shuffle, the largest p counts.",
    ]


def _synthetic(results: DecodingResults) -> list[str]:
    if results.fits is None:
        return []
    start = (
        f"The generators ({', '.join(results.fits['generator'].unique())}) were fitted per fold."
    )
    if results.synthesis.use == "poured":
        return [start, "Each synthetic trial counted in training like a real one."]
    return [
        start,
        "The ensemble, trained on the fold's real trials, labelled the synthetic ones.",
        "InceptionTime learned from those first and finished on real trials.",
        f"Every other decoder weighed them, in all, at {', '.join(f'{w:g}' for w in WEIGHTS)} "
        "times the real ones, as chosen on two inner folds with a generator of their own. A GAN's "
        f"trials had the fixed weight {SLOW_GENERATORS_WEIGHT:g}.",
    ]
