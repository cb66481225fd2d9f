"""Write one flight in GRIL's layout. It appears whole, or not at all."""

import shutil
import tempfile
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from gaze_kedro.common.spreadsheets import defuse, map_text
from gaze_kedro.flight.rules import CONTROLS

MISSING_GAZE = -1.0


class FlightWriter:
    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self._draft = Path(tempfile.mkdtemp(prefix=".", dir=parent))
        (self._draft / "rgb").mkdir()
        self._addresses: list[str] = []
        self._controls: list[np.ndarray] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._draft, ignore_errors=True)

    def add(self, frame: np.ndarray, controls: np.ndarray) -> None:
        self._addresses.append(f"rgb/rgb_{len(self._addresses)}.png")
        self._controls.append(controls)
        Image.fromarray(frame).save(self._draft / self._addresses[-1], compress_level=1)

    def add_gaze_samples(self, samples: pd.DataFrame) -> None:
        map_text(samples.round(2), defuse).to_csv(self._draft / "gaze_samples.csv", index=False)

    def finish(
        self, folder: Path, episode: int, seconds: np.ndarray, gaze: np.ndarray, source: str
    ) -> None:
        log = pd.DataFrame(
            {"timestamp": np.round(seconds * 1e9).astype(np.int64), "epi_num": episode}
        )
        log = log.assign(step_num=log.index, rgb_addr=self._addresses)
        log[[f"act_{name}" for name in CONTROLS]] = self._controls
        log[["gaze_x", "gaze_y"]] = gaze
        log.assign(gaze_source=source).round(4).to_csv(self._draft / "log.csv", index=False)
        self._draft.rename(folder)
