"""What the groups of parameters share."""

import hashlib
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from gaze_kedro.common.errors import InputError, listing


def _as_text(path: Any) -> Any:
    return str(path) if isinstance(path, Path) else path


# Made absolute at once: Kedro would read a leading ~ as a folder of the project.
UserPath = Annotated[
    str,
    BeforeValidator(_as_text),
    AfterValidator(lambda path: str(Path(path).expanduser().absolute())),
]


class Options(BaseModel):
    """Immutable settings in which an unknown name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    def __getitem__(self, name: str) -> Any:
        """Nodes of a user's own read `params:study` as Kedro's usual dictionary."""
        return vars(self)[name]


def folder_name(location: str) -> str:
    """A readable folder name that no other input's path shares."""
    path = Path(location).resolve()
    words = re.sub(r"\W+", "-", f"{path.parent.name} {path.stem}").strip("-")
    return f"{words[-40:]}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"


def validated[Model: BaseModel](
    model: type[Model], values: dict[str, Any], kind: str, where: str
) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    path = [part for part in problem["loc"] if isinstance(part, str)]
    message = f"The {kind} {'.'.join(path)} is {problem['input']!r}: {problem['msg']}."
    if problem["type"] == "missing":
        message = f"The {kind} {'.'.join(path)} is missing."
    elif problem["type"] == "extra_forbidden":
        advice = suggestion(path[-1], _names_under(model, path[:-1]))
        message = f"There is no {kind} {'.'.join(path)}. {advice}"
    raise InputError(f"{message} Correct it in {where}.")


def suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listing(known, 20)}."


def _names_under(model: type[BaseModel], path: list[str]) -> list[str]:
    for name in path:
        annotation: Any = model.model_fields[name].annotation
        model = next(iter(get_args(annotation)), annotation)
    return list(model.model_fields)
