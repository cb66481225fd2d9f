"""The `gril` parameters."""

import pkgutil
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from gaze_kedro.common.options import Options, UserPath, folder_name

Method = Literal[
    "gril", "bc", "bc_cgl", "agil", "gril_plus", "bc_plus", "gabril", "gril_shuffled_gaze"
]
BASELINE = "bc"
METHODS_WITHOUT_GAZE = ("bc", "bc_plus")


class DemonstrationOptions(Options):
    path: UserPath | None = None
    flights: PositiveInt = 90

    @property
    def folder(self) -> str:
        return f"flight-{folder_name(self.path) if self.path else 'scripted'}"


class TrainingOptions(Options):
    """Shared by every method, so that they differ only in how they use gaze."""

    encoder: str = "mobilenetv3_small_100.lamb_in1k"
    input_size: Literal[56, 112, 224] = 112
    steps: int = Field(default=1500, ge=4)
    batch_size: int = Field(default=32, ge=2)
    learning_rate: PositiveFloat = 0.002


class FlightOptions(Options):
    scenes: tuple[Literal["seen", "unseen"], ...] = Field(default=("seen", "unseen"), min_length=1)
    tasks: tuple[Literal["stationary", "moving"], ...] = Field(
        default=("stationary", "moving"), min_length=1
    )
    starts: Literal["test", "validation"] = "test"
    start_count: int = Field(default=10, ge=2)
    rollouts: PositiveInt = 5


class CurveOptions(Options):
    methods: tuple[Method, ...] = Field(default=("gril", "bc"), min_length=1)
    flights: tuple[PositiveInt, ...] = ()


class GrilOptions(Options):
    methods: tuple[Method, ...] = Field(
        default=("gril", "bc", "bc_cgl", "agil", "gril_plus"), min_length=1
    )
    seeds: PositiveInt = 1
    encoder_weights: UserPath | None = None
    demonstrations: DemonstrationOptions = DemonstrationOptions()
    training: TrainingOptions = TrainingOptions()
    flights: FlightOptions = FlightOptions()
    curve: CurveOptions = CurveOptions()

    @property
    def trained(self) -> list[str]:
        for_curve = self.curve.methods if self.curve.flights else ()
        return list(dict.fromkeys(self.methods + for_curve))


class SimulatorSpec(Options):
    """`model` is the import path of a `FlightEnvironment`.

    A simulator that runs outside the project names the one level it has open as `live_scene`.
    """

    model: str = Field(pattern=r"^\w+(\.\w+)+$")
    settings: dict[str, Any] = Field(default_factory=dict)
    live_scene: Literal["seen", "unseen"] | None = None

    def build(self, scene: str) -> Any:
        return pkgutil.resolve_name(self.model)(scene, **self.settings)

    @property
    def module(self) -> str:
        return self.model.rpartition(".")[0]
