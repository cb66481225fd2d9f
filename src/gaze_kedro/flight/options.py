"""The `gril` and `fly` parameters, and a method's and a simulator's description in the catalog."""

import pkgutil
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gaze_kedro.common.options import Options, UserPath, folder_name
from gaze_kedro.flight.world.recipes import BUILT_IN, Recipe

ImportPath = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
Names = Annotated[tuple[str, ...], AfterValidator(lambda names: tuple(dict.fromkeys(names)))]
GazeSource = Literal["recorded", "shuffled", "sticks", "none"]
NETWORKS = "gaze_kedro.flight.learning.networks"


class DemonstrationOptions(Options):
    """`held_out` is a share of the recordings, or the names of their folders."""

    path: UserPath | None = None
    flights: PositiveInt = 90
    held_out: Annotated[float, Field(ge=0, le=0.5)] | tuple[str, ...] = 0.1

    @property
    def folder(self) -> str:
        return f"flight-{folder_name(self.path) if self.path else 'scripted'}"


class GazeOptions(Options):
    """`share` of the flights keep their gaze. `noise` is a standard deviation, in frame widths."""

    source: GazeSource = "recorded"
    share: float = Field(default=1, gt=0, le=1)
    noise: NonNegativeFloat = 0


class TrainingOptions(Options):
    """Shared by every method. A stack's frames are `stack_gap` rows of a recording apart."""

    encoder: str = "mobilenetv3_small_100.lamb_in1k"
    input_size: Literal[56, 112, 224] = 112
    steps: int = Field(default=1500, ge=4)
    batch_size: int = Field(default=32, ge=2)
    learning_rate: PositiveFloat = 0.002
    stack: int = Field(default=1, ge=1, le=8)
    stack_gap: PositiveInt = 1
    show_previous_action: bool = False


class FlightOptions(Options):
    scenes: Names = ("seen", "unseen")
    tasks: tuple[Literal["stationary", "moving"], ...] = Field(
        default=("stationary", "moving"), min_length=1
    )
    starts: Literal["test", "validation"] = "test"
    start_count: int = Field(default=10, ge=2)
    rollouts: PositiveInt = 5


class CurveOptions(Options):
    methods: Names = Field(default=("gril", "bc"), min_length=1)
    flights: tuple[PositiveInt, ...] = ()


class GrilOptions(Options):
    methods: Names = Field(default=("gril", "bc", "bc_cgl", "agil", "gril_plus"), min_length=1)
    baseline: str | None = None
    seeds: PositiveInt = 1
    games: int = Field(default=10, ge=0)
    encoder_weights: UserPath | None = None
    demonstrations: DemonstrationOptions = DemonstrationOptions()
    gaze: GazeOptions = GazeOptions()
    training: TrainingOptions = TrainingOptions()
    flights: FlightOptions = FlightOptions()
    curve: CurveOptions = CurveOptions()

    @property
    def trained(self) -> list[str]:
        for_curve = self.curve.methods if self.curve.flights else ()
        return list(dict.fromkeys(self.methods + for_curve))

    @property
    def against(self) -> str:
        return self.baseline or "bc"


class FlyOptions(Options):
    policy: UserPath | None = None


class MethodSpec(Options):
    """`model` is the import path of a `Network`. `gaze` and `seeds` override the run's."""

    name: str
    model: ImportPath
    settings: dict[str, Any] = Field(default_factory=dict)
    gaze: GazeSource | None = None
    seeds: PositiveInt | None = None

    @property
    def module(self) -> str:
        return self.model.rpartition(".")[0]

    def gaze_in(self, run: GrilOptions) -> GazeOptions:
        return run.gaze.model_copy(update={"source": self.gaze or run.gaze.source})


class SimulatorSpec(Options):
    """`model` is the import path of a `FlightEnvironment`.

    A simulator that runs outside the project names the one level it has open as `live_scene`.
    """

    model: ImportPath
    settings: dict[str, Any] = Field(default_factory=dict)
    live_scene: Literal["seen", "unseen"] | None = None

    def build(self, scene: str | Recipe) -> Any:
        """A built-in scene goes by its name."""
        if isinstance(scene, Recipe) and scene == BUILT_IN.get(scene.name):
            scene = scene.name
        return pkgutil.resolve_name(self.model)(scene, **self.settings)

    @property
    def module(self) -> str:
        return self.model.rpartition(".")[0]


class GameSpec(Options):
    """Any Gymnasium environment with pictures, as `gymnasium.make(id, **settings)` builds it."""

    id: str
    settings: dict[str, Any] = Field(default_factory=dict)
    most_steps: PositiveInt = 20_000

    @property
    def modules(self) -> tuple[str, ...]:
        return tuple(self.id.split(":")[:-1])

    @property
    def name(self) -> str:
        return self.id.rpartition(":")[2]
