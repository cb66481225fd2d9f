"""What the groups of parameters share."""

import hashlib
import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Immutable settings in which an unknown name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def folder_name(location: str) -> str:
    """A readable folder name that no other input's path shares."""
    path = Path(location).expanduser().resolve()
    words = re.sub(r"\W+", "-", f"{path.parent.name} {path.stem}").strip("-")
    return f"{words[-40:]}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"
