"""A decoder fitted on a whole study, with all that it needs to be used on another."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.fitting import fit_decoder, labelled_answers
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.prediction import storage
from gaze_kedro.prediction.calibration import best_temperature, on_new_stimuli, tempered
from gaze_kedro.prediction.external import summarise_predictions
from gaze_kedro.prediction.familiarity import Familiarity
from gaze_kedro.prediction.preparation import Recordings, prepare, respelled
from gaze_kedro.prediction.ranges import Ranges, check_comparable, ranges_of
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.scanpaths.table import (
    TRIAL,
    StudyInfo,
    trial_hashes,
    trial_lengths,
    trial_means,
    trials_of,
    without_setup,
)

if TYPE_CHECKING:
    from gaze_kedro.decoders.base import Decoder

_FEWEST_FIXATIONS_TO_RECOGNISE = 3


@dataclass(frozen=True)
class SavedDecoder:
    """The fields with defaults are absent from files of format 1.

    `temperatures` are for known and for new stimuli. `verdict` is the training study's sentence.
    """

    name: str
    decoder: Decoder
    study: StudyInfo
    ranges: Ranges
    reduces_trials: bool
    preparation: dict[str, Any] = field(default_factory=dict)
    familiarity: Familiarity | None = None
    temperatures: list[float] | None = None
    fingerprints: np.ndarray | None = None
    verdict: str | None = None

    @classmethod
    def of(cls, name: str, decoder: Decoder, fixations: pd.DataFrame) -> SavedDecoder:
        return cls(
            name,
            decoder,
            StudyInfo.of(fixations),
            ranges_of(fixations),
            reduces_trials=bool((trial_lengths(fixations) == 1).all()),
            familiarity=Familiarity.of(fixations),
            fingerprints=_fingerprints(fixations),
        )

    @property
    def tasks(self) -> list[str]:
        return [] if self.decoder.regresses else list(map(str, self.decoder.classes_))

    def predict(self, recordings: Recordings, abstain: bool = True, **study: Any) -> pd.DataFrame:
        """A row per trial: `predicted` and a probability `p_<task>` for each task, or a `reason`.

        Takes a DataFrame, a file or a folder. `study` parameters say where it is read otherwise
        than the training study was.
        """
        fixations = prepare(recordings, self.preparation, StudyOptions(**study))
        return self.predict_prepared(fixations, abstain)

    def predict_prepared(self, fixations: pd.DataFrame, abstain: bool) -> pd.DataFrame:
        check_comparable(fixations, self.study, self.ranges)
        if (
            getattr(getattr(self.decoder, "features_", None), "areas_", None)
            and "area" not in fixations
        ):
            raise InputError("The decoder needs areas: set study.areas or study.columns.area.")
        if self.reduces_trials:
            fixations = trial_means(fixations)
        fixations = fixations.copy(deep=False)
        for name, known in (("stimulus", self._stimuli), ("task", self.tasks)):
            if name in fixations:
                fixations[name] = respelled(fixations[name], known)

        trials = self._describe(fixations)
        reasons = pd.Series("", trials.index)
        if self.familiarity:
            reasons[:] = self.familiarity.reasons(fixations)
        answers = self._answers(fixations, trials.get("known_stimulus", False))
        predictions = trials.join(answers.mask(abstain & (reasons != "")))
        return StudyInfo.of(fixations).attach(
            predictions.assign(reason=reasons.mask(reasons == ""))
        )

    def score(self, recordings: Recordings, abstain: bool = True, **study: Any) -> dict[str, Any]:
        """An external test, on recordings that have labels."""
        return summarise_predictions(self.predict(recordings, abstain, **study), self.tasks)

    @property
    def _stimuli(self) -> list[str]:
        return (
            self.familiarity.stimuli if self.familiarity else getattr(self.decoder, "stimuli_", [])
        )

    def _describe(self, fixations: pd.DataFrame) -> pd.DataFrame:
        trials = trials_of(fixations).filter([*TRIAL, "recording", "stimulus", self.decoder.target])
        if self._stimuli:
            stimulus = trials.reindex(columns=["stimulus"])["stimulus"]
            trials["known_stimulus"] = stimulus.isin(self._stimuli)
        if self.fingerprints is not None:
            long_enough = trial_lengths(fixations) >= _FEWEST_FIXATIONS_TO_RECOGNISE
            seen = np.isin(_fingerprints(fixations), self.fingerprints)
            trials["in_training"] = seen & (long_enough | self.reduces_trials)
        return trials

    def _answers(self, fixations: pd.DataFrame, known_stimulus: pd.Series | bool) -> pd.DataFrame:
        if self.decoder.regresses:
            answers = {"predicted": self.decoder.predict(fixations), "baseline": self.decoder.mean_}
            return pd.DataFrame(answers)
        probabilities = self.decoder.predict_proba(fixations)
        if self.temperatures:
            temperature = np.where(known_stimulus, *self.temperatures).reshape(-1, 1)
            probabilities = tempered(probabilities, temperature)
        return labelled_answers(probabilities, self.decoder.classes_)

    def to_bytes(self) -> bytes:
        familiarity = self.familiarity and asdict(self.familiarity)
        return storage.dump(vars(self) | {"study": asdict(self.study), "familiarity": familiarity})

    @classmethod
    def load(cls, path: str | Path, trusted: Sequence[str] = ()) -> SavedDecoder:
        """`trusted` names the modules, classes or functions of plug-ins that may be imported."""
        return cls.from_bytes(storage.read(path), str(path), trusted)

    @classmethod
    def from_bytes(cls, content: bytes, path: str, trusted: Sequence[str]) -> SavedDecoder:
        contents = storage.load(content, path, trusted)
        if contents.get("familiarity"):
            contents["familiarity"] = Familiarity.from_dict(contents["familiarity"])
        contents["study"] = StudyInfo(**contents["study"])
        return cls(**contents)


def fit_for_saving(
    spec: DecoderSpec,
    fixations: pd.DataFrame,
    held_out: pd.DataFrame,
    preparation: dict[str, Any],
    verdict: str,
    seed: int,
) -> bytes:
    """The file's content, so that the main process needs none of the decoder's libraries.

    `held_out` has the decoder's out-of-fold predictions.
    """
    fixations = without_setup(fixations)
    decoder = fit_decoder(spec, [fixations], seed)
    saved, temperatures = SavedDecoder.of(spec.name, decoder, fixations), None
    if not (decoder.calibrated or decoder.regresses):
        recurring = saved.familiarity and saved.familiarity.stimuli
        on_new = list(on_new_stimuli(spec, fixations, seed)) if recurring else []
        parts = held_out, pd.concat(on_new or [held_out])
        temperatures = [best_temperature(part, decoder.classes_) for part in parts]
    return replace(
        saved, preparation=preparation, temperatures=temperatures, verdict=verdict
    ).to_bytes()


def _fingerprints(fixations: pd.DataFrame) -> np.ndarray:
    """A hash of each trial's positions, by which a training trial is recognised."""
    return trial_hashes(fixations, ["x", "y"], decimals=3)
