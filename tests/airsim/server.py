"""A loopback msgpack-RPC server around the embedded simulator, with AirSim's quirks."""

import socket
import socketserver
import threading
from inspect import signature

import msgpack
import numpy as np

from gaze_kedro.flight import rules
from gaze_kedro.flight.rendering.camera import camera_for
from gaze_kedro.flight.rules import Pose
from gaze_kedro.flight.world.physics import Flight
from gaze_kedro.flight.world.scenes import ROAD_RADIUS, TRUCK_HEIGHT, build_scene, on_road

SPAWN = np.array([70.0, -80.0, -0.5])


def swap(place):
    """Between (east, north, up) and (north, east, down), either way."""
    return np.array([place[1], place[0], -place[2]], float)


def encoded(place, heading):
    position = dict(zip(("x_val", "y_val", "z_val"), map(float, place), strict=True))
    turn = {"w_val": np.cos(heading / 2), "x_val": 0.0, "y_val": 0.0, "z_val": np.sin(heading / 2)}
    return {"position": position, "orientation": turn}


def decoded(pose):
    place = np.array([pose["position"][f"{axis}_val"] for axis in "xyz"])
    return place, 2 * np.arctan2(pose["orientation"]["z_val"], pose["orientation"]["w_val"])


def starts_of(scene, use):
    """The embedded scene's starts, as an AirSim catalog entry lists them."""
    entries = []
    for start in build_scene(scene).starts[use]:
        way = Flight(build_scene(scene), start, True, np.random.default_rng(0)).truck_direction
        angles = start.truck_angle + way * np.arange(0, 125, 0.5) / ROAD_RADIUS
        truck, *route = (swap([*on_road(angle), TRUCK_HEIGHT / 2]).tolist() for angle in angles)
        drone = swap([*start.position, rules.START_HEIGHT]).tolist()
        entries.append({"drone": drone, "truck": truck, "route": route})
    return entries


class World:
    """Each public method is an RPC, with the real server's name and number of arguments."""

    def __init__(self, flavour):
        self.flavour, self.movable, self.alpha, self.calls_left = flavour, True, False, np.inf
        self.truck, self.truck_heading = np.zeros(3), 0.0
        self.paused, self.clock, self.resets, self.pictures = False, 0, 0, 0
        self.owed_reply, self.clock_speed, self.seconds = None, 1, 0.0
        self.reset()

    def ping(self):
        return True

    def reset(self):
        scene = build_scene("seen")
        self.flight = Flight(
            scene, scene.starts["test"][0], False, np.random.default_rng(0), gusts=0
        )
        self.flight.pose = Pose(swap(SPAWN), 0.0)
        self.controlled = self.armed = False
        self.order = self.next_pose = None
        self.resets += 1
        self._collide()  # Resting on the ground counts.

    def enableApiControl(self, enabled, vehicle):
        self.controlled = enabled

    def armDisarm(self, armed, vehicle):
        self.armed = armed and self.controlled
        return self.armed

    def simPause(self, paused):
        self.paused = paused

    def simIsPaused(self):
        return self.paused

    def simSetVehiclePose(self, pose, ignore_collision, vehicle):
        self.next_pose = decoded(pose)

    def simGetVehiclePose(self, vehicle):
        return encoded(swap(self.flight.pose.position) - SPAWN, self.flight.pose.heading)

    def simSetObjectPose(self, name, pose, teleport):
        if name == "Truck" and self.movable:
            self.truck, self.truck_heading = decoded(pose)
        return self.movable

    def simGetObjectPose(self, name, *ned):
        self._count_arguments(ned, {"airsim": 0, "cosysairsim": 1})
        places = {"Truck": self.truck, "Drone": swap(self.flight.pose.position)}
        return encoded(places.get(name, np.full(3, np.nan)), 0.0)

    def moveByVelocityZ(self, north, east, down, duration, drivetrain, yaw_mode, vehicle):
        assert yaw_mode["is_rate"]
        self.order = np.array([east, north]), down + SPAWN[2], yaw_mode["yaw_or_rate"]
        return True

    def simContinueForTime(self, seconds):
        """The seconds are the wall's."""
        before, self.seconds = self.seconds, self.seconds + seconds * self.clock_speed
        for _ in range(*(int(t / rules.STEP_SECONDS + 0.01) for t in (before, self.seconds))):
            if self.next_pose:
                (place, heading), self.next_pose = self.next_pose, None
                self.flight.pose = Pose(swap(place + SPAWN), heading)
            self.flight.step(self._sticks())
            if self.flight.outcome == "collision":
                self._collide()
        self.paused = True

    def getMultirotorState(self, vehicle):
        return {"timestamp": round(self.seconds * 1e9)}

    def simGetCollisionInfo(self, vehicle):
        collided, self.collided = self.collided, False
        return {"has_collided": collided, "time_stamp": self.clock}

    def simGetImages(self, requests, vehicle, *external):
        self._count_arguments(external, {"airsim": 1, "cosysairsim": 0})
        assert not requests[0]["compress"]
        self.pictures += 1
        if self.pictures % 7 < 2:
            return [{"image_data_uint8": b"", "width": 0, "height": 0}]
        frame = camera_for(self.flight.scene.recipe).frame(
            self.flight.pose, swap(self.truck), self.truck_heading
        )
        if self.alpha:
            frame = np.dstack([frame, np.full_like(frame[..., 0], 255)])
        elif self.flavour == "airsim":
            frame = frame[..., ::-1]
        return [{"image_data_uint8": frame.tobytes(), "width": 224, "height": 224}]

    def _count_arguments(self, extra, expected):
        if len(extra) != expected[self.flavour]:
            raise TypeError

    def _collide(self):
        self.collided, self.clock = True, self.clock + 1

    def _sticks(self):
        if not (self.armed and self.order):
            return np.array([0, 0, 1, 0])
        (velocity, down, turn), pose = self.order, self.flight.pose
        throttle = (down + pose.position[2]) / rules.FULL_DESCENT
        return np.array([*(pose.axes @ velocity / rules.FULL_SPEED), throttle, turn / 100])


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        world, unpacker = self.server.world, msgpack.Unpacker()
        while data := self.request.recv(65536):
            unpacker.feed(data)
            for _, number, method, arguments in unpacker:
                world.calls_left -= 1
                if world.calls_left < 0:
                    return
                try:
                    signature(getattr(world, method)).bind(*arguments)
                    reply = [1, number, None, getattr(world, method)(*arguments)]
                except TypeError:
                    reply = [
                        1,
                        number,
                        f"rpclib: '{method}' got an invalid number of arguments",
                        None,
                    ]
                if method == "moveByVelocityZ":
                    # A move replies only once it is over, so a client that waits on one hangs.
                    reply, world.owed_reply = world.owed_reply, reply
                elif method == "reset":
                    world.owed_reply = None
                if reply:
                    self.request.sendall(msgpack.packb(reply))


class Server(socketserver.TCPServer):
    def __init__(self, flavour):
        super().__init__(("127.0.0.1", 0), Handler)
        self.world, self.port = World(flavour), self.server_address[1]

    def process_request(self, request, client_address):
        threading.Thread(
            target=super().process_request, args=(request, client_address), daemon=True
        ).start()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
