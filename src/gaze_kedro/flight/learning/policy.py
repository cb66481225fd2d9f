"""A trained policy as plain data, and its files: safetensors with the settings beside them."""

import json
from dataclasses import dataclass

import pandas as pd

from gaze_kedro.common.errors import InputError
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


def policy_files(policies: list[Policy]) -> tuple[bytes, dict[str, bytes]]:
    """One method's settings as JSON, and each seed's weights by file name."""
    entries, weights = [], {}
    for policy in policies:
        name = f"seed_{policy.seed}.safetensors"
        weights[name] = policy.weights
        described = {"weights": name, "options": policy.options.model_dump()}
        entries.append(vars(policy) | described | {"losses": policy.losses.to_dict("list")})
    return json.dumps({"format_version": FORMAT_VERSION, "policies": entries}).encode(), weights


def policies_from(settings: bytes, weights: dict[str, bytes], path: str) -> list[Policy]:
    stored = json.loads(settings)
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has policy format {stored.get('format_version')}, and this version reads "
            f"format {FORMAT_VERSION}. Upgrade gaze-kedro, or train again."
        )
    if missing := [
        entry["weights"] for entry in stored["policies"] if entry["weights"] not in weights
    ]:
        raise InputError(f"{path} needs {missing[0]} beside it. Copy the whole folder.")
    return [
        Policy(
            entry["method"],
            entry["seed"],
            TrainingOptions(**entry["options"]),
            entry["gaze_source"],
            weights[entry["weights"]],
            pd.DataFrame(entry["losses"]),
        )
        for entry in stored["policies"]
    ]
