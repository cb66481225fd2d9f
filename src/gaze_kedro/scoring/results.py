"""One decoding run's results, and the parts of them that the headline rests on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from gaze_kedro.decoders.options import DecoderSpec, DecodingOptions
from gaze_kedro.generators.synthesis import SynthesisOptions
from gaze_kedro.protocols.splits import POOLED
from gaze_kedro.scanpaths.table import NO_GENERATOR, StudyInfo, trials_of
from gaze_kedro.scoring.metrics import Metric, metric_for
from gaze_kedro.scoring.scores import chosen_rows, headline_predictions


@dataclass(frozen=True)
class DecodingResults:
    fixations: pd.DataFrame
    verdict: dict[str, Any]
    scores: pd.DataFrame
    controls: pd.DataFrame
    real_predictions: pd.DataFrame
    features: pd.DataFrame
    importance: pd.DataFrame
    cues: pd.DataFrame
    viewing: pd.DataFrame
    by_people: pd.DataFrame
    differences: pd.DataFrame
    decoders: list[DecoderSpec]
    fits: pd.DataFrame | None
    gains: list[dict[str, Any]]
    synthesis: SynthesisOptions
    options: DecodingOptions
    seed: int

    @cached_property
    def info(self) -> StudyInfo:
        return StudyInfo.of(self.fixations)

    @property
    def metric(self) -> Metric:
        return metric_for(self.scores)

    @cached_property
    def trials(self) -> pd.DataFrame:
        return trials_of(self.fixations)

    @property
    def held_out(self) -> pd.DataFrame:
        return chosen_rows(self.scores)

    @property
    def pooled(self) -> pd.DataFrame:
        return self.scores[self.scores["protocol"] == POOLED]

    @property
    def headline_rows(self) -> pd.DataFrame:
        """The decoder named in advance, never the best one."""
        return self.held_out[self.held_out["decoder"] == self.options.headline]

    @property
    def headline(self) -> pd.Series:
        return self.headline_rows[self.headline_rows["generator"] == NO_GENERATOR].iloc[0]

    @property
    def headline_predictions(self) -> pd.DataFrame:
        return headline_predictions(self.real_predictions, self.options.headline)

    def control(self, name: str) -> pd.Series | None:
        rows = self.controls[self.controls["control"] == name]
        return rows.iloc[0] if len(rows) else None
