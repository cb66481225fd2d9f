"""Blend the members with weights learned on inner folds of held-out participants."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.ensemble.blend import learn_weights
from gaze_kedro.decoders.ensemble.experts import format_1_logits
from gaze_kedro.decoders.ensemble.inputs import Describer, Inputs
from gaze_kedro.decoders.ensemble.members import FOREST, MEMBERS, Linear, Trees, members_for
from gaze_kedro.decoders.ensemble.rhythm import rhythm_features
from gaze_kedro.decoders.ensemble.ridge import SYNTHETIC, UNSCORED, Labels
from gaze_kedro.decoders.ensemble.stand_in import predict_linearly
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.protocols.splits import group_folds, strata_of
from gaze_kedro.scanpaths.table import (
    are_real,
    in_batches,
    measures_of,
    recurring_stimuli,
    stimulus_numbers,
    trials_of,
)

_INNER_FOLDS = 5
# A dozen weights need no more, so a large study scores only some of its inner folds.
_ENOUGH_SCORED_TRIALS = 3000


@dataclass(repr=False, eq=False, kw_only=True)
class Ensemble(Decoder):
    """General members judge any trial; the others compare it with its stimulus's trials.

    With `centre_people`, features are relative to the mean of the person's trials that are given
    together. That uses no label, but an answer then depends on which other trials came with it.
    """

    centre_people: bool = False

    calibrated = True

    def _fit(self, fixations: pd.DataFrame, codes: np.ndarray) -> None:
        table = trials_of(fixations)
        real = are_real(table)
        inputs, labels = (
            self._learn_inputs(fixations, table, real),
            self._labels(table, real, codes),
        )
        by_people = replace(labels, folds=labels.folds[:1])
        names = members_for(self.families, bool(self.stimuli_))
        self.members_: dict[str, Linear | Trees] = {
            name: Trees() if name == FOREST else Linear(name) for name in names
        }
        general = np.array([MEMBERS[name].scope == "all" for name in names])
        validated = [
            member.fit(inputs, labels if is_general else by_people, self.seed)
            for member, is_general in zip(self.members_.values(), general, strict=True)
        ]
        on_new_people, on_new_stimuli = (np.array([v[way] for v in validated]) for way in (0, -1))
        shares = np.array([MEMBERS[name].shares for name in names]).T
        # A row for new stimuli, which folds that share stimuli would flatter, and one for known.
        self.blends_ = np.zeros(shares.shape)
        scored = labels.folds >= 0
        self.blends_[0, general] = learn_weights(
            on_new_stimuli[general][:, scored[-1]], codes[scored[-1]], shares[0, general]
        )
        if (known := scored[0] & (inputs.stimulus >= 0)).any():
            self.blends_[1] = learn_weights(on_new_people[:, known], codes[known], shares[1])

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        if hasattr(self, "members_"):
            inputs = self._inputs(fixations)
            scores = np.array([member.scores(inputs) for member in self.members_.values()])
            weights = self.blends_[(inputs.stimulus >= 0).astype(int)]
            logits = np.einsum("tm,mtk->tk", weights, scores)
        else:
            logits = format_1_logits(self, fixations, *self._described(fixations))
        return logits if self.regresses else softmax(logits, axis=1)

    def predict_relabelled(
        self, train: pd.DataFrame, labelings: np.ndarray, test: pd.DataFrame
    ) -> np.ndarray:
        """Answered by a stand-in that is linear in the labels; see `stand_in`."""
        train, test = self._visible(train), self._visible(test)
        table, self.measures_ = trials_of(train), measures_of(train)
        known = self._learn_inputs(train, table, np.ones(len(table), bool))
        names = members_for(self.families, bool(self.stimuli_))
        return predict_linearly(names, known, labelings, self._inputs(test))

    def _learn_inputs(
        self, fixations: pd.DataFrame, table: pd.DataFrame, real: np.ndarray
    ) -> Inputs:
        self.stimuli_ = recurring_stimuli(table[real])
        self.features_ = self._new_features().fit(fixations)
        self.describer_ = Describer(self.families)
        return self.describer_.fit_transform(fixations, *self._described(fixations), self.seed)

    def _inputs(self, fixations: pd.DataFrame) -> Inputs:
        return self.describer_.transform(fixations, *self._described(fixations))

    def _described(self, fixations: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's features, and its stimulus's position in `stimuli_`."""
        spread, timed = self.features_.spread_, "duration" in self.measures_
        features, table = self.features_.transform(fixations).to_numpy(), trials_of(fixations)
        if "saccades" in self.families:
            rhythm = [rhythm_features(part, spread, timed) for part in in_batches(fixations)]
            features = np.hstack([features, np.vstack(rhythm)])
        if self.centre_people:
            features = _less_own_means(features, table)
        return features, stimulus_numbers(table, self.stimuli_)

    def _labels(self, table: pd.DataFrame, real: np.ndarray, codes: np.ndarray) -> Labels:
        ways = self._inner_folds(table[real], codes[real])
        folds = np.full((len(ways), len(table)), SYNTHETIC)
        folds[:, real] = [_first_folds(way) for way in ways]
        return Labels(codes, folds, task_count=1 if self.regresses else len(self.classes_))

    def _inner_folds(self, real: pd.DataFrame, codes: np.ndarray) -> list[np.ndarray]:
        """Folds that hold out people; then, given several stimuli, folds that hold out those."""
        participants = real["participant"].to_numpy()
        units = [participants if len(set(participants)) >= 3 else whole_recordings(real)]
        if len(self.stimuli_) > 1:
            units.append(real["stimulus"].fillna("").to_numpy())
        return [
            group_folds(unit, strata_of(codes), _INNER_FOLDS, np.random.default_rng(self.seed))
            for unit in units
        ]


def _first_folds(folds: np.ndarray) -> np.ndarray:
    last = np.searchsorted(np.bincount(folds).cumsum(), _ENOUGH_SCORED_TRIALS)
    return np.where(folds <= last, folds, UNSCORED)


def _less_own_means(features: np.ndarray, trials: pd.DataFrame) -> np.ndarray:
    """A lone trial would be its own mean, and lose all its features."""
    people = trials["participant"]
    if len(lone := people[are_real(trials)].drop_duplicates(keep=False)):
        raise InputError(
            "centre_people needs several trials of a person at once, and has only one of "
            f"{listing(lone)}. Leave them out, or turn it off."
        )
    return features - pd.DataFrame(features).groupby(people.to_numpy()).transform("mean").to_numpy()
