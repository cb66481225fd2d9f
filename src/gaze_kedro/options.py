"""What the groups of parameters share."""

import hashlib
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

# Made absolute at once: Kedro would read a leading ~ as a folder of the project.
UserPath = Annotated[str, AfterValidator(lambda path: str(Path(path).expanduser().absolute()))]


class Options(BaseModel):
    """Immutable settings in which an unknown name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def folder_name(location: str) -> str:
    """A readable folder name that no other input's path shares."""
    path = Path(location).resolve()
    words = re.sub(r"\W+", "-", f"{path.parent.name} {path.stem}").strip("-")
    return f"{words[-40:]}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"
