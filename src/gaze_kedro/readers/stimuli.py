"""The pictures that participants saw."""

from pathlib import Path

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.labels import label_key

_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp"}


class Stimuli:
    """Looks names up among the folder's own files, so a label never becomes a path."""

    def __init__(self, folder: str | None = None) -> None:
        root = Path(folder) if folder else None
        files = (
            [path for path in sorted(root.rglob("*")) if path.suffix.lower() in _SUFFIXES]
            if root
            else []
        )
        if root and not files:
            raise InputError(f"study.stimuli is {root}, which holds no picture.")
        self._files = {label_key(name): path for path in files for name in (path.stem, path.name)}

    @property
    def paths(self) -> list[Path]:
        return sorted(set(self._files.values()))

    def find(self, stimulus: object) -> Path | None:
        name = Path(str(stimulus).replace("\\", "/"))
        return self._files.get(label_key(name.name)) or self._files.get(label_key(name.stem))
