import io
import math
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

import kenyon

pytest.importorskip("rosbags")

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from kenyon import ros

RGB = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)


class Bag:
    """Builds messages, and writes them in one of ROS's three formats."""

    def __init__(self, folder, kind="bag"):
        self.kind, self.path, self.messages = kind, folder / ("run.bag" if kind == "bag" else "run"), []
        self.store = get_typestore(Stores.ROS1_NOETIC if kind == "bag" else Stores.ROS2_HUMBLE)

    def make(self, kind, *values):
        return self.store.types[kind.replace("/", "/msg/")](*values)

    def add(self, topic, time, kind, *values):
        stamp = self.make("builtin_interfaces/Time", int(time), round(time % 1 * 1e9))
        header = self.make("std_msgs/Header", *[0] * (self.kind == "bag"), stamp, "")
        self.messages.append((topic, self.make(kind, header, *values)))

    def image(self, time, pixels, encoding="rgb8", topic="/camera", width=None):
        rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, 2)))
        size, big = (len(pixels), width or pixels.shape[1]), pixels.dtype.byteorder == ">"
        self.add(topic, time, "sensor_msgs/Image", *size, encoding, int(big), rows.shape[1], rows.ravel())

    def odometry(self, time, x, yaw):
        turn = self.make("geometry_msgs/Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
        pose = self.make("geometry_msgs/Pose", self.make("geometry_msgs/Point", x, 2, 0), turn)
        still, spread = self.make("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
        twist = self.make("geometry_msgs/TwistWithCovariance", self.make("geometry_msgs/Twist", still, still), spread)
        self.add(
            "/odom", time, "nav_msgs/Odometry", "", self.make("geometry_msgs/PoseWithCovariance", pose, spread), twist
        )

    def compressed(self, topic, form, data):
        self.add(topic, 1, "sensor_msgs/CompressedImage", form, np.frombuffer(data, np.uint8))

    def transform(self, topic, time, parent, child, at, turn):
        stamp = self.make("builtin_interfaces/Time", time, 0)
        pose = self.make("geometry_msgs/Vector3", *at), self.make("geometry_msgs/Quaternion", *turn)
        header, transform = self.make("std_msgs/Header", stamp, parent), self.make("geometry_msgs/Transform", *pose)
        stamped = self.make("geometry_msgs/TransformStamped", header, child, transform)
        self.messages.append((topic, self.make("tf2_msgs/TFMessage", [stamped])))

    def fix(self, time, status, longitude):
        state = self.make("sensor_msgs/NavSatStatus", status, 1)
        self.add("/fix", time, "sensor_msgs/NavSatFix", state, 50, longitude, 0, np.zeros(9), 0)

    def write(self):
        if self.kind == "bag":
            writer, serialize = rosbag1.Writer(self.path), self.store.serialize_ros1
        else:
            plugin = rosbag2.StoragePlugin.MCAP if self.kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
            writer, serialize = rosbag2.Writer(self.path, version=9, storage_plugin=plugin), self.store.serialize_cdr
        with writer:
            kinds = {topic: message.__msgtype__ for topic, message in self.messages}
            links = {topic: writer.add_connection(topic, kind, typestore=self.store) for topic, kind in kinds.items()}
            for i, (topic, message) in enumerate(self.messages):
                writer.write(links[topic], (500 + i) * 10**9, serialize(message, kinds[topic]))
        return self.path


@pytest.mark.parametrize("kind", ["bag", "db3", "mcap"])
def test_frames_have_their_pixels_stamps_and_poses(tmp_path, kind):
    bag = Bag(tmp_path, kind)
    for time in (10.0, 10.25, 13.0, 0):
        bag.image(time, RGB[..., ::-1], "bgr8")
    for time, x, yaw in ((11, 4, -3), (10, 0, 3), (20, 9, 0)):  # out of order, turning through π, and with a gap
        bag.odometry(time, x, yaw)
    frames = list(ros.frames(bag.write()))
    assert [frame.time for frame in frames] == [10, 10.25, 13, 503]
    assert frames[1].name == f"{bag.path}/frame-1"
    assert frames[1].pose == pytest.approx({"x": 1, "y": 2, "z": 0, "yaw": 3 + (math.tau - 6) / 4})
    assert [frame.pose is None for frame in frames] == [False, False, True, True]
    assert all(np.array_equal(frame.image, RGB) for frame in frames)


def test_encodings(tmp_path):
    bag, png = Bag(tmp_path), io.BytesIO()
    PIL.Image.fromarray(RGB).save(png, "PNG")
    mosaic = np.zeros((8, 12), np.uint8)
    mosaic[::2, ::2], mosaic[::2, 1::2], mosaic[1::2, ::2], mosaic[1::2, 1::2] = (RGB[..., c] for c in (1, 0, 2, 1))
    bag.image(1, np.dstack([RGB, RGB[..., 0]]), "rgba8")
    bag.image(2, mosaic, "bayer_grbg8")
    bag.image(3, (RGB.astype(np.uint16) * 257).astype(">u2"), "rgb16")
    bag.image(4, np.array([[90, 81, 240, 81]], np.uint8), "yuv422", width=2)
    bag.image(1, RGB[..., 0].astype(np.uint16) << 4, "mono16", "/deep")
    bag.add("/png", 1, "sensor_msgs/CompressedImage", "bgr8; png compressed bgr8", np.frombuffer(png.getvalue(), "u1"))
    *same, red = ros.frames(bag.write(), "camera")
    assert all(np.array_equal(frame.image, RGB) for frame in [*same, *ros.frames(bag.path, "/png")])
    assert red.image.tolist() == [[[254, 0, 0]] * 2]
    assert np.array_equal(next(ros.frames(bag.path, "/deep", white_level=4095)).image, RGB[..., 0])
    with pytest.warns(kenyon.ImageWarning, match="white_level"):
        next(ros.frames(bag.path, "/deep"))


def test_gps_and_what_cannot_be_read(tmp_path):
    bag = Bag(tmp_path)
    bag.image(10.5, RGB)
    bag.image(10, np.zeros((2, 2), np.float32), "32FC1", "/depth")
    bag.odometry(10, 0, 0)
    for time, status, longitude in ((10, 0, 179.0), (10.5, -1, 0), (11, 0, -178.0)):
        bag.fix(time, status, longitude)
    assert next(ros.frames(bag.write(), "/camera", "/fix")).pose == {"latitude": 50, "longitude": -179.5}
    assert next(ros.frames(bag.path, "/camera", "")).pose is None
    (tmp_path / "cut.bag").write_bytes(bag.path.read_bytes()[:5000])
    for arguments, cause in [
        ((bag.path,), "images=: there are /camera, /depth"),
        ((bag.path, "/camera"), "poses=: there are /fix, /odom"),
        ((bag.path, "/odom"), "/odom is no topic of images"),
        ((bag.path, "/depth", ""), "32FC1"),
        ((tmp_path / "cut.bag",), "cut.bag: "),
    ]:
        with pytest.raises(ValueError, match=cause):
            list(ros.frames(*arguments))


@pytest.mark.parametrize(
    ("encoding", "red", "blue"), [("nv12", [90, 240], [240, 110]), ("nv21", [240, 90], [110, 240])]
)
def test_planar_yuv(tmp_path, encoding, red, blue):
    bag = Bag(tmp_path)
    planes = np.array([[81, 81, 41, 41, 0, 0]] * 2 + [[*red, *blue, 0, 0]], np.uint8)  # Each row has padding.
    bag.add("/camera", 1, "sensor_msgs/Image", 2, 4, encoding, 0, 6, planes.ravel())
    (frame,) = ros.frames(bag.write())
    assert frame.image == pytest.approx(np.array([[[255, 0, 0]] * 2 + [[0, 0, 255]] * 2] * 2), abs=1)


def saved(pixels, form):
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), form)
    return file.getvalue()


def deep_png(pixels):
    """Writes 16-bit colour, which Pillow cannot."""
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    head = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 16, 2, 0, 0, 0)
    chunks = b"IHDR" + head, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def test_compressed_images_as_image_transport_writes_them(tmp_path):
    mosaic, grey = np.zeros((8, 12), np.uint8), RGB[..., 1]
    mosaic[::2, ::2], mosaic[::2, 1::2], mosaic[1::2, ::2], mosaic[1::2, 1::2] = (RGB[..., c] for c in (0, 1, 1, 2))

    def twelve_bits(pixels):
        return (pixels * (4095 / 255)).round().astype(np.uint16)

    jpeg = saved(grey, "JPEG")
    cases = [
        ("rgb8; tiff compressed ", saved(RGB[..., ::-1], "TIFF"), RGB),  # TIFF is stored with no conversion.
        ("bgr8; tiff compressed ", saved(RGB, "TIFF"), RGB),
        ("mono16; tiff compressed ", saved(twelve_bits(grey).astype(">u2"), "TIFF"), grey),
        ("mono16; png compressed ", saved(twelve_bits(grey), "PNG"), grey),
        ("rgb16; png compressed bgr16", deep_png(twelve_bits(RGB)), RGB),
        ("bayer_rggb8; png compressed ", saved(mosaic, "PNG"), RGB),
        ("bayer_rggb16; tiff compressed ", saved(twelve_bits(mosaic), "TIFF"), RGB),
        ("bayer_rggb8; jpeg compressed mono8", jpeg, np.asarray(PIL.Image.open(io.BytesIO(jpeg)))),  # no mosaic now
        ("png", saved(RGB, "PNG"), RGB),
    ]
    bag = Bag(tmp_path)
    for i, (form, data, _) in enumerate(cases):
        bag.compressed(f"/case{i}", form, data)
    bag.write()
    for i, (form, _, want) in enumerate(cases):
        (frame,) = ros.frames(bag.path, f"/case{i}", white_level=4095)
        assert frame.image == pytest.approx(want.astype(int), abs=1), form
    with pytest.warns(kenyon.ImageWarning, match="white_level"):
        next(ros.frames(bag.path, "/case4"))


def test_depths_are_refused_and_empty_frames_skipped(tmp_path):
    bag = Bag(tmp_path)
    bag.compressed("/depth", "16UC1; compressedDepth png", bytes(12) + saved(RGB[..., 0], "PNG"))
    bag.compressed("/none", "jpeg", b"")
    bag.add("/camera", 1, "sensor_msgs/Image", 0, 0, "", 0, 0, np.zeros(0, np.uint8))
    bag.image(2, RGB)
    with pytest.raises(ValueError, match=r"frame 0 of /depth: .* holds depths"):
        next(ros.frames(bag.write(), "/depth"))
    with pytest.warns(kenyon.ImageWarning, match="frame 0 of /camera, which is empty"):
        assert [frame.name for frame in ros.frames(bag.path, "/camera")] == [f"{bag.path}/frame-1"]
    with pytest.warns(kenyon.ImageWarning), pytest.raises(ValueError, match="every image of /none is empty"):
        next(ros.frames(bag.path, "/none"))


def test_poses_from_the_transform_tree(tmp_path):
    bag, half = Bag(tmp_path, "mcap"), math.sqrt(0.5)
    bag.image(10.5, RGB)
    bag.transform("/tf_static", 0, "map", "odom", (100, 0, 0), (0, 0, half, half))
    bag.transform("/tf_static", 0, "base_footprint", "base_link", (1, 0, 0.5), (0, 0, 0, 1))
    bag.transform("/tf", 10, "odom", "base_footprint", (0, 0, 0), (0, 0, 0, 1))
    bag.transform("/tf", 11, "/odom", "base_footprint", (4, 0, 0), (0, 0, -half, -half))  # a quarter turn, negated
    bag.transform("/tf", 10, "base_link", "wheel", (0, 0, 0), (0, 0, 0, 1))
    bag.write()
    in_map = {"x": 100 - half, "y": 2 + half, "z": 0.5, "yaw": 0.75 * math.pi}
    for topic in None, "/tf":
        assert next(ros.frames(bag.path, poses=topic)).pose == pytest.approx(in_map)
    in_odom = next(ros.frames(bag.path, tf=("odom", "base_footprint"))).pose
    assert in_odom == pytest.approx({"x": 2, "y": 0, "z": 0, "yaw": math.pi / 4})
    with pytest.raises(ValueError, match=r"from world down to base_link; there are .*map → odom"):
        next(ros.frames(bag.path, tf=("world", "base_link")))


def test_poses_on_another_clock_are_an_error(tmp_path):
    bag = Bag(tmp_path)
    bag.image(1700000000, RGB)
    bag.odometry(5, 0, 0)
    bag.odometry(6, 1, 0)
    with pytest.raises(ValueError, match=r"no image gets a pose: .* 1700000000\.000 s, .* 5\.000 to 6\.000 s"):
        next(ros.frames(bag.write()))
    assert next(ros.frames(bag.path, poses="")).pose is None


def test_the_manual_teaches_a_route_from_a_bag(tmp_path, examples, monkeypatch):
    bag, world = Bag(tmp_path), kenyon.World.generate(growth=0.3)
    views = world.views([(5, 3), (5, 4)], fov=70, width=96, height=64)
    for i, view in enumerate(views):
        bag.image(1 + i, view, topic="/camera/image_raw")
        bag.odometry(1 + i, 0.1 * i, 0)
    bag.write()
    monkeypatch.chdir(tmp_path)
    exec(
        (examples.parent / "docs/reference/robots.md")
        .read_text(encoding="utf-8")
        .split("```python\n")[1]
        .split("```")[0],
        {},
    )
    pilot = kenyon.Memory.load("trail.kmem").pilot()
    assert [pilot.steer(view) for view in views][-1].arrived
