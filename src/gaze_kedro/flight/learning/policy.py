"""A trained policy as plain data, and its files: safetensors with the settings beside them."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.options import Options
from gaze_kedro.flight.actions import STICKS, Actions
from gaze_kedro.flight.options import NETWORKS, GazeOptions, MethodSpec, TrainingOptions

if TYPE_CHECKING:
    from gaze_kedro.flight.learning.acting import Actor

# Format 2 added the model with its settings, the actions, the gaze used and the experience.
FORMAT_VERSION = 2
# What a method's name meant in format 1: its network, the settings, and its gaze.
_FORMAT_1: dict[str, tuple[str, dict[str, Any], str]] = {
    "bc": ("gril.BehaviourCloning", {}, "none"),
    "gril": ("gril.Gril", {}, "recorded"),
    "gril_shuffled_gaze": ("gril.Gril", {}, "shuffled"),
    "bc_cgl": ("gril.CoverageLoss", {}, "recorded"),
    "agil": ("gril.Agil", {}, "recorded"),
    "gabril": ("gabril.Gabril", {}, "recorded"),
    "gril_plus": ("format_1.StickLevels", {"gaze": True}, "recorded"),
    "bc_plus": ("format_1.StickLevels", {"gaze": False}, "none"),
}


class Action(NamedTuple):
    """A row per frame. `gaze` is the predicted point, if the method has one."""

    controls: np.ndarray
    gaze: np.ndarray | None
    memory: np.ndarray


class Experience(Options):
    """What a policy learned from."""

    flights: int
    frames: int
    flights_with_gaze: int
    frames_with_gaze: int


@dataclass(frozen=True)
class Policy:
    """`gaze_source` says whose gaze the demonstrations held, and `gaze` what was made of it."""

    spec: MethodSpec
    seed: int
    options: TrainingOptions
    actions: Actions
    gaze_source: str
    gaze: GazeOptions
    experience: Experience | None
    weights: bytes
    losses: pd.DataFrame

    @property
    def method(self) -> str:
        return self.spec.name

    @property
    def modules(self) -> tuple[str, ...]:
        return (self.spec.module,)

    @property
    def encoder(self) -> str | None:
        """The pretrained model that it started from, if its weights name one."""
        return self.options.encoder if self.options and b"encoder." in self.weights else None

    def actor(self) -> Actor:
        from gaze_kedro.flight.learning.acting import Actor

        return Actor(self)

    def description(self) -> dict[str, Any]:
        """All but the weights and the losses."""
        parts = {k: v for k, v in vars(self).items() if k not in ("weights", "losses")}
        plain = {k: v.model_dump() if isinstance(v, Options) else v for k, v in parts.items()}
        return {"method": self.method} | plain


def policy_files(policies: list[Policy]) -> tuple[bytes, dict[str, bytes]]:
    """One method's settings as JSON, and each seed's weights by file name."""
    entries, weights = [], {}
    for policy in policies:
        name = f"seed_{policy.seed}.safetensors"
        weights[name] = policy.weights
        entries.append(
            policy.description() | {"weights": name, "losses": policy.losses.to_dict("list")}
        )
    return json.dumps({"format_version": FORMAT_VERSION, "policies": entries}).encode(), weights


def check_format(version: object, path: str) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has policy format {version}, and this version reads formats up to "
            f"{FORMAT_VERSION}. Upgrade gaze-kedro, or train again."
        )


def described(entry: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `Policy` that `description` gives, from either format."""
    if "spec" not in entry:
        model, settings, source = _FORMAT_1[entry["method"]]
        spec = {"name": entry["method"], "model": f"{NETWORKS}.{model}", "settings": settings}
        entry = entry | {"spec": spec, "actions": dict(STICKS), "gaze": {"source": source}}
    return {
        "spec": MethodSpec(**entry["spec"]),
        "seed": int(entry["seed"]),
        "options": TrainingOptions(**entry["options"]) if "options" in entry else None,
        "actions": Actions(**entry["actions"]),
        "gaze_source": entry["gaze_source"],
        "gaze": GazeOptions(**entry["gaze"]),
        "experience": entry.get("experience") and Experience(**entry["experience"]),
    }


def policies_from(settings: bytes, weights: dict[str, bytes], path: str) -> list[Policy]:
    try:
        stored = json.loads(settings)
        check_format(stored["format_version"], path)
        if missing := [e["weights"] for e in stored["policies"] if e["weights"] not in weights]:
            raise InputError(f"{path} needs {missing[0]} beside it. Copy the whole folder.")
        return [
            Policy(**described(e), weights=weights[e["weights"]], losses=pd.DataFrame(e["losses"]))
            for e in stored["policies"]
        ]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a saved policy: {error!r}") from error
