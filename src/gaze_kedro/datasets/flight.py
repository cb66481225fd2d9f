"""Where simulators, demonstrations and policies enter and leave."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset

from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.datasets.outputs import WholeFileDataset
from gaze_kedro.datasets.sources import ReadOnlyDataset
from gaze_kedro.flight.airsim.options import AirSimOptions
from gaze_kedro.flight.demonstrations.recordings import read_recordings
from gaze_kedro.flight.demonstrations.scripted import ScriptedFlights
from gaze_kedro.flight.learning.frames import Frames, TrainingSet, pack_frames
from gaze_kedro.flight.learning.policy import Policy, load_policies, save_policies
from gaze_kedro.flight.options import SimulatorSpec
from gaze_kedro.parameters import validated


class SimulatorDataset(ReadOnlyDataset[SimulatorSpec]):
    def __init__(self, metadata: dict[str, Any] | None = None, **spec: Any) -> None:
        self.spec = validated(SimulatorSpec, spec, "simulator key", "the catalog entry simulator")
        self.metadata = metadata

    def load(self) -> SimulatorSpec:
        return self.spec

    def _describe(self) -> dict[str, Any]:
        return self.spec.model_dump()


class AirSimDataset(SimulatorDataset):
    """AirSim or Cosys-AirSim. See `AirSimOptions` for the keys."""

    def __init__(
        self, scene: str = "seen", metadata: dict[str, Any] | None = None, **keys: Any
    ) -> None:
        options = validated(AirSimOptions, keys, "AirSim key", "the catalog entry simulator")
        model = "gaze_kedro.flight.airsim.simulator.AirSimSimulator"
        super().__init__(metadata, model=model, settings=options.model_dump(), live_scene=scene)


class DemonstrationsDataset(AbstractDataset[ScriptedFlights, pd.DataFrame]):
    """The user's `recordings`, or else scripted flights, which are written under `path`."""

    def __init__(
        self, path: str, recordings: str | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        self._root = Path(path)
        self._folder = Path(recordings) if recordings else None
        self.metadata = metadata

    def save(self, data: ScriptedFlights) -> None:
        self._folder = data.write(self._root)

    def load(self) -> pd.DataFrame:
        latest = max(
            self._root.glob("*"), key=lambda path: path.stat().st_mtime, default=self._root
        )
        demonstrations = read_recordings(self._folder or latest)
        self.input_hashes = hash_files(demonstrations["log"].unique())
        return demonstrations

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._folder or self._root)}


class TrainingSetDataset(AbstractDataset[Frames, TrainingSet]):
    """Decoded frames, kept under `path` for any later run on the same recordings."""

    def __init__(self, path: str, metadata: dict[str, Any] | None = None) -> None:
        self._folder = Path(path)
        self.metadata = metadata

    def save(self, data: Frames) -> None:
        self._packed = pack_frames(data, self._folder)
        self.input_hashes = hash_files([self._packed.path])

    def load(self) -> TrainingSet:
        return self._packed

    def _describe(self) -> dict[str, Any]:
        return {"path": str(self._folder)}


class PoliciesDataset(WholeFileDataset[list[Policy]]):
    """One method's policies, one per seed."""

    def _write(self, data: list[Policy], path: Path) -> None:
        save_policies(data, path)

    def _read(self, path: Path) -> list[Policy]:
        return load_policies(path)


class OnnxDataset(WholeFileDataset[dict[int, bytes]]):
    """One method's first seed as the named file, and any further seeds beside it."""

    def _write(self, data: dict[int, bytes], path: Path) -> None:
        first, *others = data
        for seed in others:
            path.with_name(f"seed_{seed}.onnx").write_bytes(data[seed])
        path.write_bytes(data[first])

    def _read(self, path: Path) -> dict[int, bytes]:
        import onnx

        models = [file.read_bytes() for file in sorted(path.parent.glob("*.onnx"))]
        notes = [onnx.load_from_string(model).metadata_props for model in models]
        seeds = [next(int(note.value) for note in each if note.key == "seed") for each in notes]
        return dict(zip(seeds, models, strict=True))
