"""Which files under `study.path` are recordings."""

from collections import Counter
from pathlib import Path

from gaze_kedro.errors import InputError
from gaze_kedro.readers.formats import companions
from gaze_kedro.readers.labels import without_suffixes
from gaze_kedro.readers.options import StudyOptions

_SUFFIXES = {".asc", ".csv", ".gz", ".parquet", ".tsv", ".txt", ".xls", ".xlsx"}
_NOT_DATA = ("readme", "license", "licence", "changes", "notes")


def find_files(options: StudyOptions) -> tuple[list[Path], list[Path]]:
    """The files to read, and the ones that look like data but are passed over."""
    root = Path(str(options.path))
    if not root.exists():
        raise InputError(f"{root} does not exist. Give the path of a file or a folder.")
    if not root.is_dir():
        return [root], []
    suffixes = {".mat"} if options.name else _SUFFIXES
    files = [
        file
        for file in sorted(root.rglob(options.files or "*"))
        if (options.files or file.suffix.lower() in suffixes)
        and file.is_file()
        and not any(
            part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(root).parts
        )
    ]
    design = Path(options.design).resolve() if options.design else None
    files = [file for file in files if file.resolve() != design]
    others = companions(files, options) | {file for file in files if file.stem.lower() in _NOT_DATA}
    if not set(files) - others:
        wanted = options.files or ", ".join(sorted(suffixes))
        hints = {
            "*.mat": " For a published study, also set study.name.",
            "*.[eE][dD][fF]": " Convert EDF files with SR Research's edf2asc.",
        }
        hint = "".join(text for pattern, text in hints.items() if any(root.rglob(pattern)))
        raise InputError(f"{root} holds no recording ({wanted}).{hint}")
    return [file for file in files if file not in others], sorted(others)


def short_names(paths: list[Path]) -> dict[Path, str]:
    """Each file's name without suffixes, with as many folders as it takes to tell them apart."""
    parts = {path: without_suffixes(path.absolute()).parts for path in paths}
    depth, deepest = 1, max(map(len, parts.values()))
    distinct = len(set(parts.values()))
    while depth < deepest and len(Counter(whole[-depth:] for whole in parts.values())) < distinct:
        depth += 1
    return {path: "/".join(whole[-depth:]) for path, whole in parts.items()}
