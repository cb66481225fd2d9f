"""Training frames, decoded once into one file and read from it a batch at a time."""

import hashlib
import io
import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from PIL import Image

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.progress import track
from gaze_kedro.flight.actions import STICKS, Actions
from gaze_kedro.flight.demonstrations.atari_head import contents
from gaze_kedro.flight.demonstrations.logs import GAZE


@dataclass(frozen=True)
class TrainingSet:
    """`path` is named for the frames' content, so it stands for them in a job's key.

    The index of `labels` gives each row's place in that file.
    """

    path: str
    size: int
    labels: pd.DataFrame
    gaze_source: str
    actions: Actions

    def as_table(self) -> pd.DataFrame:
        table = self.labels.copy()
        table.attrs = {"path": self.path, "size": self.size, "gaze_source": self.gaze_source}
        table.attrs["actions"] = self.actions.model_dump()
        return table

    @classmethod
    def of(cls, table: pd.DataFrame) -> TrainingSet:
        actions = Actions(**table.attrs.get("actions", dict(STICKS)))
        return cls(labels=pd.DataFrame(table), **table.attrs | {"actions": actions})

    def part(self, role: str) -> TrainingSet:
        """The frames to `train` on, or to `test` on."""
        roles = self.labels.get("role", pd.Series("train", self.labels.index))
        return replace(
            self, labels=self.labels[roles == role].drop(columns="role", errors="ignore")
        )

    def controls(self) -> np.ndarray:
        """A discrete action is a one-hot row."""
        columns = self.labels[self.actions.columns].to_numpy()
        return (columns == self.actions.names if self.actions.discrete else columns).astype(
            np.float32
        )

    @property
    def flight_count(self) -> int:
        return int(self.labels["flight"].nunique())

    def first_flights(self, count: int) -> TrainingSet:
        return replace(
            self, labels=self.labels[self.labels["flight"].rank(method="dense") <= count]
        )

    def frames(self, indices: np.ndarray) -> np.ndarray:
        """Plain reads, not a memory map, so memory does not grow with the number of flights."""
        batch = np.empty((len(indices), self.size, self.size, 3), np.uint8)
        with Path(self.path).open("rb", buffering=0) as file:
            for frame, index in zip(batch, indices, strict=True):
                file.seek(int(index) * frame.nbytes)
                file.readinto(frame.data)
        return batch


def shrink(frame: np.ndarray, size: int) -> np.ndarray:
    """The one way that a frame is scaled, in training and in flight."""
    picture = Image.fromarray(frame)
    if picture.width == picture.height and picture.width % size == 0:
        return np.asarray(picture.reduce(picture.width // size))
    return np.asarray(picture.resize((size, size), Image.Resampling.BOX))


def pack_frames(demonstrations: pd.DataFrame, size: int, folder: Path) -> TrainingSet:
    digest = hashlib.sha256()
    for content in contents(demonstrations["frame"]):
        digest.update(content)
    path = folder / f"{digest.hexdigest()[:16]}-{size}px.rgb"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f".{os.getpid()}.partial"
        try:
            with partial.open("wb") as file:
                places = demonstrations[["frame", "log", "row"]].itertuples(index=False)
                rows = zip(contents(demonstrations["frame"]), places, strict=True)
                # Pillow decodes without the interpreter's lock, so threads use every core.
                threads = Parallel(-1, backend="threading", return_as="generator", batch_size=32)
                decoded = threads(
                    delayed(_decode)(content, *place, size) for content, place in rows
                )
                file.writelines(track(decoded, "Decoding frames", len(demonstrations)))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    sources = sorted(set(demonstrations.dropna(subset=GAZE)["gaze_source"])) or ["none"]
    actions = Actions.of(demonstrations)
    labels = demonstrations.filter([*actions.columns, *GAZE, "role"]).reset_index(drop=True)
    labels = labels.astype(dict.fromkeys(labels.select_dtypes("number"), np.float32))
    labels["flight"] = pd.factorize(demonstrations["flight"])[0]
    return TrainingSet(str(path), size, labels, " and ".join(sources), actions)


def _decode(content: bytes, frame: str, log: str, row: int, size: int) -> bytes:
    try:
        with Image.open(io.BytesIO(content)) as image:
            return shrink(np.asarray(image.convert("RGB")), size).tobytes()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{log}, row {row}: the frame {frame} is damaged ({error}). Delete the row."
        ) from error
