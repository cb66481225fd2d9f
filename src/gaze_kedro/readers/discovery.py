"""Which files under `study.path` are recordings, and why the others are passed over."""

import filecmp
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.files import SIZE_LIMIT
from gaze_kedro.readers.formats import companions
from gaze_kedro.readers.labels import without_suffixes
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.readers.published import published_study

_SUFFIXES = {
    ".asc",
    ".csv",
    ".gazedata",
    ".hdf5",
    ".parquet",
    ".tsv",
    ".txt",
    ".xls",
    ".xlsm",
    ".xlsx",
}
_BINARY_RECORDINGS = {".edf", ".idf", ".h5", ".mat", ".pldata", ".xdf"}
_NO_TABLES = """
    .png .jpg .jpeg .bmp .gif .tif .tiff .svg .mp4 .avi .mov .mkv .wmv .wav .mp3 .pdf .doc .docx
    .ppt .pptx .html .md .py .pyc .m .r .rmd .ipynb .js .css .xml .yml .yaml .npy .npz .pkl .zip
""".split()
_NOT_DATA = ("readme", "license", "licence", "changes", "notes")
# Tables that exports keep beside their gaze. One without gaze positions is passed over.
_COMPANION_WORDS = re.compile(
    r"sacc|blink|message|msg|event|calib|valid|info|aoi|roi|summary|annot|marker|log|demogr"
    r"|participants|stimuli|design|behav|response|question|timestamps|setting|metadata",
    re.IGNORECASE,
)
_COPY = re.compile(r"( \(\d+\)| - copy| copy|_copy)( \(?\d+\)?)?$", re.IGNORECASE)


@dataclass
class Folder:
    """`doubtful` files are read if they turn out to hold gaze, and otherwise passed over."""

    files: list[Path]
    doubtful: set[Path] = field(default_factory=set)
    passed_over: dict[Path, str] = field(default_factory=dict)

    def check_all_listed(self, read: list[Path]) -> None:
        """Each file was read or passed over, itself or sheet by sheet."""
        listed = {each for path in (*read, *self.passed_over) for each in (path, path.parent)}
        if lost := set(self.files) - listed:
            raise RuntimeError(f"{min(lost)} was not accounted for. This is a fault of gaze-kedro.")


def find_files(options: StudyOptions) -> Folder:
    root = Path(str(options.path))
    if not root.exists():
        raise InputError(f"{root} does not exist. Give the path of a file or a folder.")
    if not root.is_dir():
        return Folder([root])
    everything = _walk(root)
    reasons = {path: why for path in everything if (why := _not_gaze(path, root, options))}
    left = [path for path in everything if path not in reasons]
    reasons |= dict.fromkeys(companions(left, options), "another part of an export")
    files = [path for path in left if path not in reasons]
    if not files:
        kinds = published_study(options.name).patterns if options.name else sorted(_SUFFIXES)
        wanted = options.files or ", ".join(kinds)
        hints = {
            ".mat": " For a published study, also set study.name.",
            ".edf": " Convert EDF files with SR Research's edf2asc.",
        }
        found = {path.suffix.lower() for path in everything}
        hint = "".join(text for suffix, text in hints.items() if suffix in found)
        raise InputError(f"{root} holds no recording ({wanted}).{hint}")
    doubtful = {
        path
        for path in files
        if not (options.files or options.name)
        and (_suffix(path) not in _SUFFIXES or _COMPANION_WORDS.search(path.stem))
    }
    return Folder(files, doubtful, dict(sorted(reasons.items())))


def _walk(root: Path) -> list[Path]:
    """Linked folders too, but each only once."""
    files, visited = [], set()
    for folder, children, names in os.walk(root, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            children.clear()
            continue
        visited.add(real)
        children[:] = sorted(child for child in children if not _is_hidden(child))
        files += [Path(folder, name) for name in names if not _is_hidden(name)]
    return sorted(files)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _not_gaze(path: Path, root: Path, options: StudyOptions) -> str | None:
    suffix = _suffix(path)
    for table, content in ((options.design, "labels"), (options.areas, "areas")):
        if table and path.resolve() == Path(table).resolve():
            return f"the table of {content}"
    if options.files:
        fits = path.relative_to(root).match(options.files.removeprefix("**/"))
        return None if fits else "outside study.files"
    if options.name:
        fits = published_study(options.name).holds(path)
        return None if fits else "not a file of this published study"
    if suffix in _BINARY_RECORDINGS:
        return "a binary recording, which must be converted to text first"
    if suffix in _NO_TABLES or path.stem.lower() in _NOT_DATA:
        return "not a table"
    if suffix not in _SUFFIXES and not (path.is_file() and path.stat().st_size <= SIZE_LIMIT):
        return "not a table within the size limit"
    original = path.with_stem(_COPY.sub("", path.stem) or path.stem)
    if original != path and original.is_file() and filecmp.cmp(original, path, shallow=False):
        return f"a copy of {original.name}"
    return None


def short_names(paths: list[Path]) -> dict[Path, str]:
    """Each file's name without suffixes, with as many folders as it takes to tell them apart."""
    parts = {path: without_suffixes(path.absolute()).parts for path in paths}
    depth, deepest = 1, max(map(len, parts.values()))
    distinct = len(set(parts.values()))
    while depth < deepest and len(Counter(whole[-depth:] for whole in parts.values())) < distinct:
        depth += 1
    return {path: "/".join(whole[-depth:]) for path, whole in parts.items()}
