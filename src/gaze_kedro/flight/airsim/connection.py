"""AirSim's API without its quirks. Everything here is in AirSim's frame: north, east, down."""

import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from gaze_kedro.common.errors import InputError, SimulatorLost
from gaze_kedro.flight.airsim.options import AirSimOptions

_IMAGE_ATTEMPTS = 20
# Longer than a step, so the drone never coasts between commands. The next one cancels it.
_COMMAND_SECONDS = 1.0
_PAUSE_POLL_SECONDS = 0.002
_ADVANCES, _TOLERANCE_SECONDS = 10, 0.005
_INTERNAL_NAME = "Cosys-AirSim needs the ID name that hovering over the label shows, not the label."


class Connection:
    def __init__(self, options: AirSimOptions) -> None:
        try:
            self._api = import_module(options.client)
        except ImportError as error:
            raise InputError(
                f"The {options.client} client is missing. Run `make airsim`."
            ) from error
        self._options, self._vehicle = options, options.vehicle
        self._clock_speed, self._overshoot = 1.0, 0.0
        self._client = self._api.MultirotorClient(
            options.host, options.port, options.timeout_seconds
        )
        self._call(self._client.ping)

    def close(self) -> None:
        self._client.client.close()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        from msgpackrpc.error import RPCError, TimeoutError, TransportError

        where = f"{self._options.host}:{self._options.port}"
        try:
            return function(*arguments)
        except (TransportError, TimeoutError, OSError) as error:
            raise SimulatorLost(
                f"AirSim at {where} does not answer ({error}). Start it."
            ) from error
        except RPCError as error:
            raise InputError(
                f"The simulator at {where} refused {function.__name__}: {error}. Check that "
                f"`client: {self._options.client}` is this simulator's own, and that its "
                f"settings.json has the vehicle {self._vehicle!r}."
            ) from error

    def restart(self) -> None:
        """A reset also disarms the drone and takes control away from the API."""
        self._call(self._client.simPause, False)
        self._call(self._client.reset)
        self._call(self._client.enableApiControl, True, self._vehicle)
        self._call(self._client.armDisarm, True, self._vehicle)
        self._call(self._client.simPause, True)
        # Vehicle poses count from where the vehicle spawned; object poses count from the world.
        self._spawn = self.object_place(self._vehicle) - _place(self._vehicle_pose())

    def advance(self, seconds: float) -> None:
        """By the simulation's clock: AirSim counts the wall's, whatever its ClockSpeed or lag."""
        start = now = self._clock()
        end = start + seconds - self._overshoot
        for _ in range(_ADVANCES):
            asked = max(end - now, _TOLERANCE_SECONDS) / self._clock_speed
            self._continue_for(asked)
            before, now = now, self._clock()
            self._clock_speed = max((now - before) / asked, self._clock_speed / 2)
            if now > end - _TOLERANCE_SECONDS:
                # A tick too many is made up for. More than that was the search for the pace.
                self._overshoot = now - end if now - end < seconds / 2 else 0
                return
        raise SimulatorLost(f"AirSim's clock moved {now - start:.3f} s of {seconds} s. Restart it.")

    def _clock(self) -> float:
        return int(self._call(self._client.getMultirotorState, self._vehicle).timestamp) / 1e9

    def _continue_for(self, seconds: float) -> None:
        self._call(self._client.simContinueForTime, seconds)
        deadline = time.monotonic() + self._options.timeout_seconds
        while not self._call(self._client.simIsPause):
            if time.monotonic() > deadline:
                raise SimulatorLost("AirSim did not pause after a step. Restart it.")
            time.sleep(_PAUSE_POLL_SECONDS)

    def command(self, velocity: np.ndarray, down: float, degrees_per_second: float) -> None:
        """Never waits for the reply, which comes only when simulated time has passed."""
        self._call(
            self._client.moveByVelocityZAsync,
            *map(float, velocity),
            float(down - self._spawn[2]),
            _COMMAND_SECONDS,
            self._api.DrivetrainType.MaxDegreeOfFreedom,
            self._api.YawMode(True, float(degrees_per_second)),
            self._vehicle,
        )

    def drone(self) -> tuple[np.ndarray, float]:
        """Its place in the world, and its heading."""
        pose = self._vehicle_pose()
        w, x, y, z = (getattr(pose.orientation, f"{axis}_val") for axis in "wxyz")
        return _place(pose) + self._spawn, float(
            np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        )

    def place_drone(self, place: np.ndarray, heading: float) -> None:
        self._call(
            self._client.simSetVehiclePose,
            self._pose(place - self._spawn, heading),
            True,
            self._vehicle,
        )

    def object_place(self, name: str) -> np.ndarray:
        place = _place(self._call(self._client.simGetObjectPose, name))
        if np.isnan(place).any():
            raise InputError(
                f"The level has no object named {name!r}. Correct the simulator entry. "
                f"{_INTERNAL_NAME}"
            )
        return place

    def place_object(self, name: str, place: np.ndarray, heading: float) -> None:
        if not self._call(self._client.simSetObjectPose, name, self._pose(place, heading), True):
            raise InputError(f"{name} does not move. Set its Mobility to Movable. {_INTERNAL_NAME}")

    def last_collision(self) -> int:
        """Its time stamp. `has_collided` clears when read or lasts one tick, so it cannot serve."""
        return int(self._call(self._client.simGetCollisionInfo, self._vehicle).time_stamp)

    def picture(self) -> np.ndarray:
        """RGB, top row first, at the camera's own size."""
        request = self._api.ImageRequest(
            self._options.camera, self._api.ImageType.Scene, False, False
        )
        for _ in range(_IMAGE_ATTEMPTS):
            for image in self._call(self._client.simGetImages, [request], self._vehicle):
                pixels = image.width * image.height
                if pixels and len(image.image_data_uint8) in (3 * pixels, 4 * pixels):
                    rows = np.frombuffer(image.image_data_uint8, np.uint8).reshape(
                        image.height, image.width, -1
                    )
                    usual = (
                        "bgr" if self._options.client == "airsim" and rows.shape[2] == 3 else "rgb"
                    )
                    return rows[
                        ..., [2, 1, 0] if (self._options.channels or usual) == "bgr" else [0, 1, 2]
                    ]
        raise SimulatorLost(f"AirSim sent {_IMAGE_ATTEMPTS} empty images in a row. Restart it.")

    def _vehicle_pose(self) -> Any:
        return self._call(self._client.simGetVehiclePose, self._vehicle)

    def _pose(self, place: np.ndarray, heading: float) -> Any:
        turn = self._api.Quaternionr(
            0.0, 0.0, float(np.sin(heading / 2)), float(np.cos(heading / 2))
        )
        return self._api.Pose(self._api.Vector3r(*map(float, place)), turn)


def _place(pose: Any) -> np.ndarray:
    return np.array([pose.position.x_val, pose.position.y_val, pose.position.z_val], float)
