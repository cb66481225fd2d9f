"""The keys of an AirSim catalog entry. Places are [north, east, down] in metres, in the world."""

from typing import Literal

from pydantic import Field, PositiveFloat

from gaze_kedro.common.options import Options

Place = tuple[float, float, float]


class AirSimStart(Options):
    """`route` is where the truck drives under the moving task, in order."""

    drone: Place
    truck: Place
    route: tuple[Place, ...] = ()


class AirSimOptions(Options):
    client: Literal["airsim", "cosysairsim"] = "airsim"
    host: str = "127.0.0.1"
    port: int = 41451
    timeout_seconds: int = Field(default=5, ge=1)
    vehicle: str = "Drone"
    camera: str = "0"
    channels: Literal["rgb", "bgr"] | None = None
    truck: str = "Truck"
    truck_speed: PositiveFloat = 2.0
    starts: dict[Literal["demonstration", "validation", "test"], tuple[AirSimStart, ...]]
