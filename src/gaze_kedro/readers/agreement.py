"""Files in different layouts must mean the same by their columns."""

from collections.abc import Mapping
from pathlib import Path

from gaze_kedro.common.errors import InputError
from gaze_kedro.readers.headers import simplify
from gaze_kedro.readers.identity import check_one_file_per_person
from gaze_kedro.readers.options import NewRecordingOptions, StudyOptions
from gaze_kedro.readers.reading import Reading


def check_layouts_agree(
    layouts: list[Reading], names: Mapping[Path, str], options: StudyOptions
) -> None:
    for role in ("participant", "trial", "task", "stimulus"):
        taken = {simplify(each.headers[role]): each for each in layouts if role in each.headers}
        for layout in layouts:
            for header in layout.label_candidates:
                own = simplify(layout.headers.get(role, "")) == simplify(header)
                if not own and (other := taken.get(simplify(header))):
                    raise InputError(
                        f"The {role} would be {header!r} in {other.ledger.name}, but "
                        f"{layout.headers.get(role)!r} in {layout.ledger.name}, which has both. "
                        f"Choose one with study.columns.{role}."
                    )
    # Predictions are made per trial, so it does no harm there if one person has two names.
    if not isinstance(options, NewRecordingOptions):
        unnamed = [each for each in layouts if "participant" not in each.rows]
        check_one_file_per_person([names[path] for each in unnamed for path in each.ledger.paths])


def shared_unit(layouts: list[Reading], kind: str) -> str | None:
    files = {
        getattr(each, kind): each.ledger.paths[0]
        for each in layouts
        if kind == "position_unit" or "pupil" in each.rows
    }
    files.pop(None, None)
    if len(files) > 1:
        found = " and ".join(f"{unit} in {path}" for unit, path in files.items())
        fix = ", or give study.screen to turn normalised positions into pixels"
        raise InputError(
            f"The files disagree on the {kind.replace('_', ' ')}: {found}. Export them "
            f"alike{fix if 'normalised' in files else ''}."
        )
    return next(iter(files), None)
