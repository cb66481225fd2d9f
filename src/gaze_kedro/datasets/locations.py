"""Files and folders on this machine that a run is pointed at."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.learning.exported import ExportedPolicy
from gaze_kedro.flight.learning.policy import Policy, policies_from
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.readers.stimuli import Stimuli

_POLICY_SUFFIXES = (".json", ".onnx")


class ReadOnlyDataset[Content](AbstractDataset[None, Content]):
    def __init__(self, path: str | None = None, metadata: dict[str, Any] | None = None) -> None:
        self._path, self.metadata = path, metadata

    def save(self, data: None) -> None:
        raise DatasetError(f"{type(self).__name__} is read-only.")

    def _exists(self) -> bool:
        return True

    def _describe(self) -> dict[str, Any]:
        return {"path": self._path}


class FolderDataset(ReadOnlyDataset[Path]):
    """Where a node keeps files that are too large to pass on, such as downloads and frames."""

    def load(self) -> Path:
        if "://" in str(self._path):
            raise InputError(f"{self._path} must be a folder on this machine, or a mounted one.")
        return Path(str(self._path))


class StimuliDataset(ReadOnlyDataset[Stimuli]):
    def __init__(self, path: str | None, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(path, metadata)
        self._stimuli = Stimuli(path)  # Now, so that a wrong folder stops a run at its start.

    def load(self) -> Stimuli:
        return self._stimuli


class ChosenDecoderDataset(ReadOnlyDataset[SavedDecoder]):
    """There is no default: the latest decoder may be another study's."""

    def __init__(self, trusted: Sequence[str] = (), **keys: Any) -> None:
        super().__init__(**keys)
        self._trusted = trusted

    def load(self) -> SavedDecoder:
        if not self._path:
            raise InputError(
                "Name the decoder with predict.model=FILE. A decoding run prints the path of the "
                "decoder.skops that it saves under data/06_models."
            )
        return SavedDecoder.load(self._path, self._trusted)


class ChosenPolicyDataset(ReadOnlyDataset[list[Policy]]):
    """A `policies.json` with its weights beside it, or an exported ONNX file."""

    def load(self) -> list[Policy]:
        if not self._path:
            raise InputError(
                "Name the policy with fly.policy=FILE: a policies.json or policy.onnx that the "
                "gril pipeline saved under data/06_models."
            )
        if (path := Path(self._path)).is_dir():
            saved = [f for f in sorted(path.rglob("polic*")) if f.suffix in _POLICY_SUFFIXES]
            newest = [f" The last there is {file}" for file in saved if file.is_file()][-1:]
            raise InputError("".join([f"{path} is a folder. Name one policy's file.", *newest]))
        if not path.is_file():
            raise InputError(f"fly.policy is {path}, which does not exist.")
        if path.suffix.lower() == ".onnx":
            return [ExportedPolicy.of(path.read_bytes(), str(path))]
        weights = {file.name: file.read_bytes() for file in path.parent.glob("seed_*.safetensors")}
        return policies_from(path.read_bytes(), weights, str(path))
