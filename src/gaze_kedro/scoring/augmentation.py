"""Decode with synthetic trials, labelled by the ensemble and weighed by each decoder for itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.decoders.fitting import PROBABILITY
from gaze_kedro.decoders.options import ENSEMBLE, Aid, DecoderSpec
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.synthesis import SynthesisOptions, synthesise
from gaze_kedro.protocols.design import whole_recordings
from gaze_kedro.protocols.splits import HOLDS_OUT_STIMULI, POOLED, Split, group_folds
from gaze_kedro.scanpaths.table import take_trials, trials_of, unlabelled
from gaze_kedro.scoring.crossval import Round, augmented_rounds, decoding_job, predict_rounds

# What all the synthetic trials count together, as a share of what the real ones do.
WEIGHTS, SLOW_GENERATORS_WEIGHT = (0.0, 0.3, 1.0), 0.05
_FEWEST_PEOPLE_TO_HALVE = 4

Weights = dict[tuple[int, str], float]


@dataclass(frozen=True)
class Augmenter:
    generator: GeneratorSpec
    decoders: Sequence[DecoderSpec]
    options: SynthesisOptions
    seed: int
    compute: ComputeOptions

    def predict(
        self, splits: Sequence[Split], synthetic: pd.DataFrame, repeats: int = 1
    ) -> pd.DataFrame:
        """The paper's protocol always pours, as the paper did."""
        rounds = list(augmented_rounds(splits, synthetic, self.options, repeats, self.seed))
        if self.options.use == "weighed":
            weights = self._weights([s for s in splits if s.augmented and s.protocol != POOLED])
            held_out = [each for each in rounds if each.key["protocol"] != POOLED]
            rounds = [each for each in rounds if each.key["protocol"] == POOLED]
            for each, labels in zip(held_out, self._labels(held_out), strict=True):
                fold = each.key["fold"]
                aids = {d.name: Aid(labels, weights[fold, d.name]) for d in self.decoders}
                rounds.append(replace(each, aids=aids))
        description = f"Decoding with {self.generator.name}"
        return predict_rounds(rounds, self.decoders, self.seed, self.compute, description)

    def _labels(self, rounds: Sequence[Round]) -> list[np.ndarray]:
        """What the ensemble, trained on a round's real trials, makes of its synthetic ones."""
        teacher = DecoderSpec(name="teacher", model=ENSEMBLE, shared=self.decoders[0].shared)
        jobs = [
            decoding_job(teacher, replace(r, train=r.train[:1]), unlabelled(r.train[1]), self.seed)
            for r in rounds
        ]
        answers = run_jobs(jobs, self.compute, f"Labelling {self.generator.name} trials")
        return [each.filter(regex=f"^{PROBABILITY}").to_numpy(np.float32) for each in answers]

    def _weights(self, splits: Sequence[Split]) -> Weights:
        """By fold and decoder. A generator that takes minutes cannot be refitted on inner folds."""
        fallback = SLOW_GENERATORS_WEIGHT if self.generator.is_slow else 0
        weights = {(s.fold, d.name): d.pretrains or fallback for s in splits for d in self.decoders}
        choosing = [decoder for decoder in self.decoders if not decoder.pretrains]
        halves = [half for split in splits for half in _halves(split, self.seed)]
        if self.generator.is_slow or not (choosing and halves):
            return weights
        few, seed = SynthesisOptions(ratios=(1,)), derive_seed(self.seed, "inner")
        synthetic, _ = synthesise(self.generator, halves, few, seed, self.compute)
        inner = list(augmented_rounds(halves, synthetic, few, 1, seed))
        rounds = [
            replace(each, aids={decoder.name: Aid(labels, weight) for decoder in choosing})
            for each, labels in zip(inner, self._labels(inner), strict=True)
            for weight in WEIGHTS
        ]
        description = f"Weighing {self.generator.name} trials"
        tried = predict_rounds(rounds, choosing, seed, self.compute, description)
        by_fold = tried.groupby([tried["fold"] // 2, "decoder"])
        return weights | {key: best_weight(predictions) for key, predictions in by_fold}


def best_weight(predictions: pd.DataFrame) -> float:
    """Zero, unless another weight gains more than a standard error of balanced accuracy."""
    hits = predictions.assign(hit=predictions["task"] == predictions["predicted"]).pivot_table(
        "hit", ["task", "participant", "trial"], "synthetic_weight"
    )
    gains = hits.sub(hits[0], axis=0).groupby("task")
    error = np.sqrt((gains.sem() ** 2).sum()) / gains.ngroups
    return float((gains.mean().mean() - error).idxmax())


def _halves(split: Split, seed: int) -> Iterator[Split]:
    """Each half of a fold's training trials tests the other, as new to it as the fold's own are."""
    trials, rng = trials_of(split.train), rng_for(seed, "halves", split.fold)
    people, tasks = trials["participant"], trials["task"].to_numpy()
    by_people = "participants" in split.protocol and people.nunique() >= _FEWEST_PEOPLE_TO_HALVE
    units = [people.to_numpy() if by_people else whole_recordings(trials)]
    if split.protocol in HOLDS_OUT_STIMULI:
        units.append(trials["stimulus"].fillna("").to_numpy())
    sides = np.array([group_folds(unit, tasks, 2, rng) for unit in units])
    halves = [(sides == side).all(axis=0) for side in (0, 1)]
    if all(set(tasks[half]) == set(tasks) for half in halves):
        tables = [take_trials(split.train, half) for half in halves]
        for side in (0, 1):
            yield replace(
                split, fold=2 * split.fold + side, train=tables[side], test=tables[1 - side]
            )
