"""Decoders, policies and weights."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from gaze_kedro.datasets.previews import HTMLPreview, paragraphs
from gaze_kedro.datasets.whole_file import WholeFileDataset
from gaze_kedro.flight.learning.policy import Policy, policies_from, policy_files
from gaze_kedro.prediction.saved import SavedDecoder


class BytesDataset(WholeFileDataset[Any]):
    def _write(self, data: bytes, path: PurePosixPath) -> None:
        self._fs.pipe_file(str(path), data)

    def _read(self, path: PurePosixPath) -> Any:
        return self._fs.cat_file(str(path))


class DecoderDataset(BytesDataset):
    """Saves `SavedDecoder.to_bytes()`, and loads a `SavedDecoder`."""

    def __init__(self, trusted: Sequence[str] = (), **keys: Any) -> None:
        super().__init__(**keys)
        self._trusted = trusted

    def _read(self, path: PurePosixPath) -> SavedDecoder:
        return SavedDecoder.from_bytes(super()._read(path), self.address(path), self._trusted)

    def preview(self) -> HTMLPreview:
        saved = self.load()
        return paragraphs([f"{saved.name}, fitted on {saved.study.name}", saved.verdict or ""])


class PoliciesDataset(WholeFileDataset[list[Policy]]):
    """One method's settings, with each seed's weights beside them."""

    def _write(self, data: list[Policy], path: PurePosixPath) -> None:
        settings, weights = policy_files(data)
        self._write_beside(path, weights | {path.name: settings})

    def _read(self, path: PurePosixPath) -> list[Policy]:
        weights = self._beside(path, ".safetensors")
        return policies_from(self._fs.cat_file(str(path)), weights, self.address(path))


class OnnxDataset(WholeFileDataset[dict[int, bytes]]):
    """One method's first seed as the named file, and any further seeds beside it."""

    def _write(self, data: dict[int, bytes], path: PurePosixPath) -> None:
        first, *others = data
        files = {f"seed_{seed}.onnx": data[seed] for seed in others}
        self._write_beside(path, files | {path.name: data[first]})

    def _read(self, path: PurePosixPath) -> dict[int, bytes]:
        import onnx

        models = self._beside(path, ".onnx").values()
        notes = [onnx.load_from_string(model).metadata_props for model in models]
        seeds = [next(int(note.value) for note in each if note.key == "seed") for each in notes]
        return dict(zip(seeds, models, strict=True))
