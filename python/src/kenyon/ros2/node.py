"""The node that maps, teaches and repeats."""

import collections
import contextlib
import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from .._library import Owned
from .._memory import Memory
from .._options import open as open_model
from .._ros_messages import DIM, Pose, is_dim, pixels_of, pose_of, seconds
from .._ros_tracks import Track
from .._route import Pass, Pilot, Steering
from ._mapping import Mapping
from ._running import LATCHED, read_parameters, run
from .settings import Settings

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The sensor QoS with room for one message, so that a newer one replaces any that is still waiting."""
_UNSURE_TURN = 20
"""The most degrees of the pilot's guess that the robot follows while it does not recognise the route."""


class KenyonNode(Node):
    """Turns a camera's images into recognised places and loops, and into commands that repeat a taught route.

    Spin it with a single-threaded executor. `destroy_node` stops the robot and saves the memory, so call it while
    ROS is still running.
    """

    def __init__(self, **options: Any) -> None:
        """Takes the keywords of rclpy's Node."""
        super().__init__("kenyon", **options)
        self._closing = contextlib.ExitStack()  # what `destroy_node` does, last first
        self._closing.callback(super().destroy_node)
        try:
            self._start()
        except BaseException:
            self._closing.close()
            raise

    def _start(self) -> None:
        self._settings = s = read_parameters(self, Settings)
        self._pass: Pass | None = None
        self._pilot: Pilot | None = None
        self._allowance = 0.0  # the metres that it may still drive without recognising the route
        self._speed = 0.0  # as last commanded
        self._unsaved = False
        self._odometry: collections.deque[tuple[float, Pose | None]] = collections.deque(maxlen=16)
        self._last_stamp, self._state = 0.0, ""
        self._may_be_dim = s.white_level is None

        self.get_logger().info(f"opening {s.memory}, once no other program is writing to it")
        if not s.read_only:
            self._closing.enter_context(Memory.lock(s.memory))
        self._memory = _open_memory(s)
        self._mapping = Mapping(self, self._memory, s) if s.mapping else None
        if self._mapping:
            self._closing.callback(self._mapping.close)
        self._closing.callback(self._keep_route)

        self._commands = self.create_publisher(TwistStamped if s.stamped else Twist, "cmd_vel", 1)
        self._states = self.create_publisher(String, "~/state", LATCHED)
        self._handled = self.create_publisher(Header, "~/handled", 10)
        # Odometry comes first, so that it is served first when it arrives together with an image.
        self.create_subscription(Odometry, "odom", self._on_odometry, NEWEST)
        if s.image_transport == "raw":
            self.create_subscription(Image, "image", self._on_image, NEWEST)
        else:
            topic = self.resolve_topic_name("image") + "/compressed"
            self.create_subscription(CompressedImage, topic, self._on_image, NEWEST)
        for action in self.start_teaching, self.stop_teaching, self.start_repeating, self.stop_repeating:
            self.create_service(Trigger, f"~/{action.__name__}", self._service(action))
        # The steady clock runs on even if the one that simulates time has stopped.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._watchdog = self.create_timer(s.frame_timeout, self._on_no_frame, clock=steady)
        self._closing.callback(self._halt)
        self._enter("idle")

    def _service(self, action: Callable[[], str]) -> Callable[[Any, Any], Any]:
        """Returns the callback of a service whose response has the action's message, or its error."""

        def serve(_: Any, response: Any) -> Any:
            try:
                response.message, response.success = action(), True
            except (OSError, ValueError) as error:
                response.message, response.success = str(error), False
                self.get_logger().error(f"{action.__name__}: {error}")
            return response

        return serve

    def start_teaching(self) -> str:
        """Starts to learn the route from the frames that follow."""
        s = self._prepare()
        if s.read_only:
            raise ValueError("the memory is read_only")
        self._pass = self._memory.start_route(s.fov, s.aside, mask=s.mask, ring=s.ring, flip=s.flip, spacing=s.spacing)
        self._enter("teaching")
        return "teaching"

    def stop_teaching(self) -> str:
        """Adds what was taught to the memory's route, and saves the memory."""
        if self._pass is None:
            raise ValueError("nothing is being taught")
        taught, self._pass = self._pass, None
        self._enter("idle")
        taught.finish()
        self._unsaved = True
        self._save()
        return f"the route has {self._memory.contents()['views']} views, and is saved in {self._settings.memory}"

    def _save(self) -> None:
        """Saves a route that is not yet in the file. If that fails, it is tried again on shutdown."""
        if self._unsaved:
            self._memory.save(self._settings.memory)
            self._unsaved = False

    def start_repeating(self) -> str:
        """Starts to answer each frame with a command."""
        self._pilot = self._memory.pilot(reverse=self._prepare().reverse)
        self._allowance, self._last_stamp = self._settings.unsure_distance, 0.0
        self._watchdog.reset()
        self._enter("repeating")
        return "repeating"

    def stop_repeating(self) -> str:
        """Stops the robot, and sends no more commands."""
        self._pilot = None
        self._command(0, 0)
        self._enter("teaching" if self._pass else "idle")
        return "stopped"

    def _prepare(self) -> Settings:
        """Reads the parameters again before teaching or repeating, and refuses to start while either goes on."""
        if self._pass or self._pilot:
            raise ValueError(f"call stop_{'teaching' if self._pass else 'repeating'} first")
        self._settings = read_parameters(self, Settings)
        return self._settings

    def _enter(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._states.publish(String(data=state))
            self.get_logger().info(state)

    def _on_odometry(self, message: Odometry) -> None:
        self._odometry.append((seconds(message.header.stamp), pose_of(message)))

    def _odometry_at(self, time: float) -> Pose | None:
        """Returns the odometry at a frame's stamp, or else the newest, unless that is too far from the stamp."""
        if not self._odometry:
            return None
        limit, (newest_time, newest) = self._settings.frame_timeout, self._odometry[-1]
        pose = Track(self._odometry, limit).at(time)
        if pose is None and abs(time - newest_time) <= limit:
            pose = Track([(time, newest)], limit).at(time)  # which checks that it is finite
        if pose is None:
            gap = f"the image is stamped {time - newest_time:+.1f} s from the newest odometry"
            self.get_logger().warning(f"{gap}, so it is used without any", throttle_duration_sec=10)
        return pose

    def _on_image(self, message: Image | CompressedImage) -> None:
        time = seconds(message.header.stamp) or self.get_clock().now().nanoseconds / 1e9
        if time == self._last_stamp:  # A frozen camera must not count as a working one.
            return
        # After a longer gap the watchdog had stopped the robot.
        elapsed = min(abs(time - self._last_stamp), self._settings.frame_timeout) if self._last_stamp else 0
        self._last_stamp = time
        try:
            pixels, odometry = pixels_of(message, self._settings.white_level), self._odometry_at(time)
            if self._pilot:  # The command goes first, since nothing else is urgent.
                self._follow(self._pilot.steer(pixels, odometry=odometry), elapsed)
            self._learn(message, pixels, odometry)
        except ValueError as error:
            self._on_no_frame()
            self.get_logger().error(f"cannot use a frame: {error}", throttle_duration_sec=5)
        self._handled.publish(message.header)

    def _learn(self, message: Image | CompressedImage, pixels: NDArray[np.uint8], odometry: Pose | None) -> None:
        if self._may_be_dim and is_dim(message, pixels):
            self._may_be_dim = False
            self.get_logger().warning(f"the image: {DIM}")
        if self._pass:
            self._pass.add(pixels, odometry)
        if self._mapping:
            self._mapping.add(pixels, message.header.stamp, odometry)

    def _follow(self, steering: Steering, elapsed: float) -> None:
        """Turns the pilot's answer into a command. The robot slows down to turn, and from 90° turns on the spot.

        While the frames are not recognised, the robot creeps on for a short distance, since standing still at once
        would strand it behind any bush. Recognised frames earn that distance back metre for metre. `elapsed` is the
        seconds since the frame before.
        """
        s, driven = self._settings, self._speed * elapsed
        if steering.known:
            speed, turn = s.speed, math.radians(steering.turn)
            self._allowance = min(self._allowance + driven, s.unsure_distance)
        else:
            speed, turn = s.speed / 2, math.radians(min(max(steering.turn, -_UNSURE_TURN), _UNSURE_TURN))
            self._allowance = max(self._allowance - driven, 0)
        if steering.arrived:
            self._pilot = None
            self._command(0, 0)
            self._enter("arrived")
        elif not steering.known and (steering.blank or self._allowance <= speed * elapsed / 2):
            self._command(0, 0)
            self._enter("lost")
        else:
            rate = min(max(s.turn_gain * turn, -s.max_turn_rate), s.max_turn_rate)
            self._command(speed * max(math.cos(turn), 0), rate)
            self._enter("repeating" if steering.known else "unsure")
        self._watchdog.reset()

    def _on_no_frame(self) -> None:
        if self._pilot:
            self._command(0, 0)
            self._enter("no_frame")

    def _command(self, speed: float, turn_rate: float) -> None:
        self._speed = speed
        message = twist = Twist()
        twist.linear.x, twist.angular.z = float(speed), float(turn_rate)
        if self._settings.stamped:
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.base_frame)
            message = TwistStamped(header=header, twist=twist)
        self._commands.publish(message)

    def destroy_node(self) -> None:
        """Stops the robot, keeps a route that was being taught, and saves the memory."""
        self._closing.close()

    def _halt(self) -> None:
        if self.context.ok():
            self.stop_repeating()
            self._commands.wait_for_all_acked(Duration(seconds=1))

    def _keep_route(self) -> None:
        if self._pass:
            with contextlib.suppress(ValueError):  # from a pass without a view
                self._pass.finish()
                self._unsaved = True
        self._save()


def _open_memory(settings: Settings) -> Memory:
    """Loads the memory's file, or makes a new memory if there is none."""
    if not settings.read_only and not os.path.exists(settings.memory):
        name = settings.model or Owned("about").json()["default_for_places"]
        return Memory(
            open_model(name, **{"wrap": settings.fov == 360 and not settings.code_only, **settings.model_options()})
        )
    memory = Memory.load(settings.memory)
    options = memory.model.options | {
        key: value for key, value in settings.model_options().items() if value is not None
    }
    if settings.model or options != memory.model.options:
        memory._use(open_model(settings.model or memory.model.name, **options))
    return memory


def _work(_: KenyonNode, spin: Callable[[float], None]) -> None:
    while True:
        spin(0.1)


def main() -> None:
    """Runs the node as a program."""
    run(KenyonNode, _work)
