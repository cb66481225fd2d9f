"""A trained policy as plain data, and its files: safetensors with the settings beside them."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gaze_kedro.errors import InputError
from gaze_kedro.flight.options import TrainingOptions

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Policy:
    method: str
    seed: int
    options: TrainingOptions
    gaze_source: str
    weights: bytes
    losses: pd.DataFrame


def save_policies(policies: list[Policy], path: Path) -> None:
    """Write one method's settings to `path`, and each seed's weights beside it."""
    entries = []
    for policy in policies:
        name = f"seed_{policy.seed}.safetensors"
        path.with_name(name).write_bytes(policy.weights)
        described = {"weights": name, "options": policy.options.model_dump()}
        entries.append(vars(policy) | described | {"losses": policy.losses.to_dict("list")})
    path.write_text(json.dumps({"format_version": FORMAT_VERSION, "policies": entries}), "utf-8")


def load_policies(path: str | Path) -> list[Policy]:
    path = Path(path)
    stored = json.loads(path.read_text("utf-8"))
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has policy format {stored.get('format_version')}, and this version reads "
            f"format {FORMAT_VERSION}. Upgrade gaze-kedro, or train again."
        )
    return [
        Policy(
            entry["method"],
            entry["seed"],
            TrainingOptions(**entry["options"]),
            entry["gaze_source"],
            path.with_name(entry["weights"]).read_bytes(),
            pd.DataFrame(entry["losses"]),
        )
        for entry in stored["policies"]
    ]
