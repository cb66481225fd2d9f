"""The analysis that a verdict rests on: the headline, with whatever gives the task away removed."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.jobs import reused
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.protocols.design import assignment_of, ordered_trials
from gaze_kedro.protocols.equal_length import common_length, cut_to_length
from gaze_kedro.protocols.splits import (
    HOLDS_OUT_STIMULI,
    POOLED,
    SplitOptions,
    held_out_folds,
    iter_splits,
    masks_of,
)
from gaze_kedro.scanpaths.table import covariates_of, trials_of
from gaze_kedro.scanpaths.timing import is_timed
from gaze_kedro.scoring.confounds import (
    Confounds,
    explaining_losses,
    find_confounds,
    smallest_p,
    weigh_covariates,
)
from gaze_kedro.scoring.controls import run_controls
from gaze_kedro.scoring.covariates import gaze_beyond_covariates
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.people import per_person, score_people
from gaze_kedro.scoring.permutations import SIGNIFICANCE, PermutationTest, permutation_test
from gaze_kedro.scoring.scores import headline_predictions, score_predictions

_WITH_NEW_STIMULI = {
    "new_participants": "new_participants_and_stimuli",
    "within_participant": "new_stimuli",
}


@dataclass(frozen=True)
class Analysis:
    """The headline decoder on one set of folds. `length` is what the trials were cut to."""

    fixations: pd.DataFrame
    folds: pd.DataFrame
    predictions: pd.DataFrame
    score: pd.Series
    length: float | None = None

    @property
    def protocol(self) -> str:
        return self.score["protocol"]


@dataclass(frozen=True)
class Evidence:
    """`judged` is `chosen` itself where nothing had to be removed."""

    chosen: Analysis
    judged: Analysis
    controls: pd.DataFrame
    confounds: Confounds
    test: PermutationTest | None
    shuffle_count: int
    smallest_p: float
    people: pd.DataFrame
    people_figures: dict[str, Any] | None

    @property
    def length_unit(self) -> str:
        return "s" if is_timed(self.chosen.fixations) else "fixations"


@dataclass(frozen=True)
class Examiner:
    splits: SplitOptions
    options: DecodingOptions
    headline: DecoderSpec
    seed: int
    compute: ComputeOptions

    def examine(
        self, fixations: pd.DataFrame, folds: pd.DataFrame, predictions: pd.DataFrame
    ) -> Evidence:
        """`predictions` are from real trials only, and include the headline's on `folds`."""
        predictions = headline_predictions(predictions, self.headline.name)
        chosen = self._analysis(fixations, folds[folds["protocol"] != POOLED], predictions)
        controls, confounds = self._controls(chosen)
        judged = self._without(confounds, chosen)

        trials = ordered_trials(judged.fixations)
        floors = {unit: smallest_p(trials, unit, self.seed) for unit in confounds.units}
        if floors.get("stimuli", 0) > SIGNIFICANCE and "stimulus" not in confounds.lasting:
            confounds.lasting.append("stimulus")
        losses = explaining_losses(controls, judged.score)
        confounds.found += losses
        confounds.lasting += losses
        masks, resamples = masks_of(trials, judged.folds), self.options.resamples
        if names := covariates_of(trials):
            rows = gaze_beyond_covariates(
                judged.fixations,
                masks,
                judged.protocol,
                self.headline,
                resamples,
                self.seed,
                self.compute,
            )
            weigh_covariates(confounds, names, rows, judged.score["chance"])
            controls = pd.concat([controls, rows], ignore_index=True)
        test, count = None, self.options.shuffle_count(self.headline)
        if count:
            given = masks, confounds.units, self.headline, count
            test = permutation_test(judged.fixations, *given, self.seed, self.compute)
        people = per_person(judged.predictions, trials_of(fixations))
        figures = score_people(people, self.options.positive, resamples, self.seed)
        return Evidence(
            chosen, judged, controls, confounds, test, count, max(floors.values()), people, figures
        )

    def _controls(self, chosen: Analysis) -> tuple[pd.DataFrame, Confounds]:
        trials, folds = ordered_trials(chosen.fixations), chosen.folds
        if chosen.protocol in HOLDS_OUT_STIMULI:
            # Only folds that share stimuli can show that those fix the task.
            folds = held_out_folds(
                trials, "new_participants", self.splits.count(trials, chosen.protocol), self.seed
            )
        masks = masks_of(trials, folds)
        given = {"fixations": chosen.fixations, "masks": masks, "resamples": self.options.resamples}
        controls = reused(Job(run_controls, given | {"seed": self.seed}), self.compute)
        return controls, find_confounds(trials, masks, controls, chosen.score, self.seed)

    def _without(self, confounds: Confounds, chosen: Analysis) -> Analysis:
        """Remove each confound that can be; the others become `lasting`."""
        fixations, folds, protocol, length = chosen.fixations, chosen.folds, chosen.protocol, None
        trials = trials_of(fixations)
        # Where each person has one task, knowing the person would be enough.
        by_person = protocol == "within_participant" and assignment_of(trials) == "participants"
        if by_person and (new := self._folds(fixations, "new_participants")) is not None:
            folds, protocol = new, "new_participants"
        if "stimulus" in confounds.found and protocol in _WITH_NEW_STIMULI:
            if (new := self._folds(fixations, _WITH_NEW_STIMULI[protocol])) is not None:
                folds, protocol = new, _WITH_NEW_STIMULI[protocol]
            else:
                confounds.lasting.append("stimulus")
        if "trial_length" in confounds.found:
            cut = cut_to_length(fixations, common_length(fixations))
            if (new := self._folds(cut, protocol)) is not None:
                fixations, folds, length = cut, new, common_length(fixations)
            else:
                confounds.lasting.append("trial_length")
        if folds is chosen.folds:
            return chosen
        rounds = list(real_rounds(iter_splits(fixations, folds), 0, self.seed))
        predictions = predict_rounds(
            rounds, [self.headline], self.seed, self.compute, "Decoding without the confounds"
        )
        return replace(self._analysis(fixations, folds, predictions), length=length)

    def _folds(self, fixations: pd.DataFrame, protocol: str) -> pd.DataFrame | None:
        """None where some fold would have no training trial of a task."""
        trials = trials_of(fixations)
        count = self.splits.count(trials, protocol)
        if protocol.startswith("new_participants"):
            count = max(min(count, trials["participant"].nunique()), 2)
        if "stimulus" in trials:
            trials["stimulus"] = trials["stimulus"].fillna("")
        try:
            return held_out_folds(trials, protocol, count, self.seed, self.splits.repeats)
        except InputError:
            return None

    def _analysis(
        self, fixations: pd.DataFrame, folds: pd.DataFrame, predictions: pd.DataFrame
    ) -> Analysis:
        score = score_predictions(predictions, self.options.resamples, self.seed).iloc[0]
        return Analysis(fixations, folds, predictions, score)
