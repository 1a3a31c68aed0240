"""The node's ROS parameters."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._running import parameter, require_positive


@dataclass(frozen=True)
class Settings:
    """The node's parameters. Those that are changeable are read again whenever teaching or repeating starts."""

    memory: str = parameter("kenyon.kmem", "The file of the places and the route. It is made if it does not exist.")
    read_only: bool = parameter(False, "Recognise places and repeat the route, but never change the file.")
    model: str | None = parameter(None, "The model of a new memory: a built-in name or a file.")
    options: str = parameter("{}", "More keywords of kenyon.open for a new memory, as a JSON object.")

    image_transport: str = parameter("raw", "raw for Image on image, or compressed for image/compressed.")
    white_level: float | None = parameter(None, "The sample that means white in images of 16 bits.")
    fov: float | None = parameter(None, "The degrees that an image spans from left to right. 360 wraps.")
    mask: str | None = parameter(None, "An image of the camera's shape that is black over the robot's own body.")
    ring: Sequence[float] | None = parameter(None, "Unwraps a mirror's image for routes: x, y, bottom, top[, ahead].")
    flip: bool = parameter(False, "Left lies anticlockwise in the ring.")

    mapping: bool = parameter(True, "Recognise places, and unless read_only add new ones.")
    code_only: bool = parameter(False, "Take no second look at places, which is quicker and less sure.")
    keyframes: bool = parameter(True, "Store a frame as a place only if its view is new.")
    map_frame: str = parameter("map", "The coordinate frame in which recognised places are published.")
    sequence: int = parameter(10, "About how many of the last frames are weighed together.")
    confidence: float = parameter(0.9, "The least confidence at which a place is recognised.")
    recent: int = parameter(10, "How many of the latest different views cannot close a loop.")

    aside: float = parameter(0.0, "How many metres to the left of the route it is being taught.", changeable=True)
    spacing: float | None = parameter(None, "The metres between the views that teaching keeps.", changeable=True)
    reverse: bool = parameter(False, "Repeat a panoramic route from its end to its start.", changeable=True)
    speed: float = parameter(0.2, "The forward speed while repeating, in metres a second.", changeable=True)
    turn_gain: float = parameter(2.0, "The rate of turn for each radian to be turned, per second.", changeable=True)
    max_turn_rate: float = parameter(1.0, "The fastest turn, in radians a second.", changeable=True)
    unsure_distance: float = parameter(0.5, "The most metres driven without recognising the route.", changeable=True)
    frame_timeout: float = parameter(0.5, "The robot is stopped after so many seconds without a frame.")
    stamped: bool = parameter(False, "Publish TwistStamped on cmd_vel, and not Twist.")
    base_frame: str = parameter("base_link", "The robot's own coordinate frame.")

    def __post_init__(self) -> None:
        require_positive(self, "speed", "turn_gain", "max_turn_rate", "frame_timeout")
        if self.white_level is not None:
            require_positive(self, "white_level")
        if not self.unsure_distance >= 0:
            raise ValueError(f"the parameter unsure_distance must be 0 or more, not {self.unsure_distance}")
        if self.image_transport not in ("raw", "compressed"):
            raise ValueError(f"the parameter image_transport is raw or compressed, not {self.image_transport!r}")

    def model_options(self) -> dict[str, Any]:
        """Returns the keywords of `kenyon.open` for a new memory."""
        try:
            return {"fov": self.fov, **json.loads(self.options)}
        except (ValueError, TypeError):
            raise ValueError(f"the parameter options is not a JSON object: {self.options}") from None
