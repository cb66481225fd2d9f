"""Blend the experts with weights learned on inner folds of held-out participants."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from gaze_kedro.decoders.base import Decoder
from gaze_kedro.decoders.ensemble.blend import (
    GENERAL_SHARES,
    PARTICULAR_SHARES,
    learn_weights,
    muted_members,
)
from gaze_kedro.decoders.ensemble.experts import (
    SYNTHETIC,
    Expert,
    Forest,
    Labels,
    Movement,
    Places,
    Trials,
)
from gaze_kedro.decoders.ensemble.rhythm import rhythm_features
from gaze_kedro.decoders.ensemble.stand_in import predict_linearly
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.protocols.splits import group_folds, strata_of
from gaze_kedro.scanpaths.table import NO_GENERATOR, in_batches, measures_of, trials_of

_INNER_FOLDS = 5
_FEWEST_TRIALS_OF_A_STIMULUS = 4


class Ensemble(Decoder):
    """General experts judge any trial; particular ones compare it with its stimulus's trials."""

    calibrated = True

    def _fit(self, fixations: pd.DataFrame, codes: np.ndarray) -> None:
        table = trials_of(fixations)
        real = np.ones(len(table), bool)
        if "generator" in table:
            real = (table["generator"] == NO_GENERATOR).to_numpy()
        self._learn_inputs(fixations, table[real])
        labels, muted = self._labels(table, real, codes), muted_members(self.families)
        together, by_stimulus = self._trials(fixations)

        self.general_: list[Expert] = [Movement(), Places(), Forest()]
        general = np.hstack([expert.fit(together, labels, self.seed) for expert in self.general_])
        on_new_people, on_new_stimuli = general[0], general[-1]
        # Alone they judge only new stimuli, and folds that share stimuli would flatter them.
        self.general_weights_ = learn_weights(
            on_new_stimuli[:, real], codes[real], GENERAL_SHARES, muted
        )

        self.particular_: list[Expert] = [Movement(), Places()] if self.stimuli_ else []
        if self.particular_:
            by_people = replace(labels, folds=labels.folds[:1])
            particular = [
                each.fit(by_stimulus, by_people, self.seed)[0] for each in self.particular_
            ]
            known = real & pd.notna(by_stimulus.groups)
            scores = np.vstack([on_new_people, *particular])
            self.weights_ = learn_weights(scores[:, known], codes[known], PARTICULAR_SHARES, muted)

    def _answer(self, fixations: pd.DataFrame) -> np.ndarray:
        together, by_stimulus = self._trials(fixations)
        general = [expert.scores(together) for expert in self.general_]
        logits = np.tensordot(self.general_weights_, np.vstack(general), 1)
        if (known := pd.notna(by_stimulus.groups)).any():
            particular = [expert.scores(by_stimulus) for expert in self.particular_]
            logits[known] = np.tensordot(self.weights_, np.vstack(general + particular), 1)[known]
        return logits if self.regresses else softmax(logits, axis=1)

    def predict_relabelled(
        self, train: pd.DataFrame, labelings: np.ndarray, test: pd.DataFrame
    ) -> np.ndarray:
        """Answered by a stand-in that is linear in the labels; see `stand_in`."""
        train, test = self._visible(train), self._visible(test)
        table, self.measures_ = trials_of(train), measures_of(train)
        self._learn_inputs(train, table)
        observers = pd.factorize(table["participant"])[0]
        return predict_linearly(
            self._trials(train),
            self._trials(test),
            labelings,
            observers,
            muted_members(self.families),
            self.seed,
        )

    def _learn_inputs(self, fixations: pd.DataFrame, real: pd.DataFrame) -> None:
        counts = real["stimulus"].value_counts() if "stimulus" in real else pd.Series()
        self.stimuli_ = [name for name, n in counts.items() if n >= _FEWEST_TRIALS_OF_A_STIMULUS]
        self.features_ = self._new_features().fit(fixations)

    def _trials(self, fixations: pd.DataFrame) -> tuple[Trials, Trials]:
        """The same trials as one group, and grouped by known stimulus."""
        spread, timed = self.features_.spread_, "duration" in self.measures_
        features = self.features_.transform(fixations).to_numpy()
        if "saccades" in self.families:
            rhythm = [rhythm_features(part, spread, timed) for part in in_batches(fixations)]
            features = np.hstack([features, np.vstack(rhythm)])
        stimulus = trials_of(fixations).reindex(columns=["stimulus"])["stimulus"]
        groups = stimulus.where(stimulus.isin(self.stimuli_)).to_numpy(object)
        grouped = Trials(fixations[["participant", "trial", *self.measures_]], features, groups)
        return replace(grouped, groups=np.full(len(groups), "all", object)), grouped

    def _labels(self, table: pd.DataFrame, real: np.ndarray, codes: np.ndarray) -> Labels:
        ways = self._inner_folds(table[real], codes[real])
        folds = np.full((len(ways), len(table)), SYNTHETIC)
        folds[:, real] = ways
        # Synthetic trials count as one observer, whose mean holds no one's habits.
        observers = pd.factorize(table["participant"].where(real))[0]
        return Labels(
            codes, observers, folds, task_count=1 if self.regresses else len(self.classes_)
        )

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
