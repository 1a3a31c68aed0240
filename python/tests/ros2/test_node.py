"""The ROS 2 node over real topics, with real rclpy. The simulated robot runs in lockstep, so load does not matter."""

import array
import io
import math
import os
import signal
import statistics
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import PIL.Image
import pytest

import kenyon

# Discovery stays on this machine, in a domain that another run is unlikely to share.
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ.pop("ROS_DISCOVERY_SERVER", None)
os.environ.update(
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_LOCALHOST_ONLY="1", ROS_DOMAIN_ID=str(50 + os.getpid() % 50)
)
rclpy = pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped  # noqa: E402
from nav_msgs.msg import Odometry  # noqa: E402
from rclpy.executors import SingleThreadedExecutor  # noqa: E402
from rclpy.node import Node  # noqa: E402
from rclpy.parameter import Parameter  # noqa: E402
from sensor_msgs.msg import CompressedImage, Image  # noqa: E402
from std_msgs.msg import Header  # noqa: E402

from kenyon.ros2.node import KenyonNode  # noqa: E402
from kenyon.ros2.simulator import PlanarPose, SimulatedRobot  # noqa: E402

PACKAGE = Path(__file__).resolve().parents[3] / "ros2"
PATIENCE = 120  # seconds, after which a test has hung


class Graph:
    """The nodes of one test, in a namespace of their own and on one executor."""

    def __init__(self, namespace, memory):
        self.namespace, self.memory, self.executor = namespace, memory, SingleThreadedExecutor()
        self.deadline = time.monotonic() + PATIENCE

    def add(self, kind, *name, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        self.executor.add_node(node := kind(*name, namespace=self.namespace, parameter_overrides=overrides))
        return node

    def node(self, **parameters):
        usual = {"memory": str(self.memory), "fov": 360, "frame_timeout": PATIENCE, "mapping": False}
        return self.add(KenyonNode, **usual | parameters)

    def robot(self, **parameters):
        return self.add(SimulatedRobot, lockstep=True, rate=4, **parameters)

    def listen(self, node, kind, topic):
        """Returns the list that a topic's messages will be added to."""
        subscription = node.create_subscription(kind, topic, (heard := []).append, 1000)
        self.until(subscription.get_publisher_count)
        return heard

    def spin(self, timeout):
        assert time.monotonic() < self.deadline, "the test has hung"
        self.executor.spin_once(timeout)

    def until(self, done):
        while not done():
            self.spin(0.05)

    def destroy(self, node):
        self.executor.remove_node(node)
        node.destroy_node()


@pytest.fixture(scope="module")
def ros(tmp_path_factory):
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("log"))
    rclpy.init(args=["--ros-args", "--log-level", "warn"])
    yield
    rclpy.shutdown()


@pytest.fixture
def graph(ros, request, tmp_path):
    graph = Graph(request.node.originalname, tmp_path / "trail.kmem")
    yield graph
    for node in graph.executor.get_nodes():
        graph.destroy(node)
    graph.executor.shutdown()


@pytest.fixture(scope="module")
def short_route(tmp_path_factory):
    """The bytes of a memory of the first two metres of the simulated robot's route."""
    memory, world = kenyon.Memory(kenyon.open("ranger")), kenyon.World.generate()
    memory.learn_route([world.render(*pose, altitude=0.2) for pose in world.poses("Route1")[:21]], fov=360)
    memory.save(path := tmp_path_factory.mktemp("route") / "short.kmem")
    return path.read_bytes()


@pytest.fixture
def taught(graph, short_route):
    graph.memory.write_bytes(short_route)
    return graph


def drive(graph, robot, steps=4):
    """Starts a repeat, and takes the first few steps."""
    robot.call("start_repeating", graph.spin)
    for _ in range(steps):
        robot.show(graph.spin, driven=True)
        robot.obey()
    assert robot.command.linear.x > 0


def test_the_robot_arrives_from_20_cm_aside(graph):
    repeats = []
    for i in range(1, 9):
        graph.deadline = time.monotonic() + PATIENCE
        node = graph.node(memory=str(graph.memory.with_stem(f"route{i}")))
        robot = graph.robot(route=f"Route{i}", aside=0.2 if i % 2 else -0.2)
        robot.teach(graph.spin)
        repeats.append(robot.repeat(graph.spin))
        graph.destroy(node)
        graph.destroy(robot)
    print(*repeats, sep="\n")
    assert sum(repeat.arrived and repeat.from_end < 0.3 for repeat in repeats) >= 7, repeats


def test_it_stops_on_arriving(taught):
    _, robot = taught.node(), taught.robot()
    drive(taught, robot)
    while robot.state != "arrived":
        assert robot.state != "lost"
        robot.show(taught.spin, driven=True)
        robot.obey()
    taught.until(lambda: robot.command == Twist())
    assert math.dist(robot.pose[:2], robot.world.poses("Route1")[20][:2]) < 0.3


@pytest.mark.parametrize(("parameters", "limit"), [({}, 0.5), ({"unsure_distance": 0}, 0)])
def test_it_stops_when_carried_into_another_world(taught, parameters, limit):
    _, robot = taught.node(**parameters), taught.robot()
    drive(taught, robot, 10)
    robot.world, driven = kenyon.World.generate(3), 0
    for _ in range(30):
        robot.show(taught.spin, driven=True)
        robot.obey()
        driven += robot.command.linear.x / robot.settings.rate
    taught.until(lambda: robot.state == "lost")
    assert driven == pytest.approx(limit, abs=0.06)


def test_it_only_creeps_from_a_start_that_it_does_not_know(taught):
    _, robot = taught.node(), taught.robot(seed=3)
    robot.call("start_repeating", taught.spin)
    speeds = []
    for _ in range(30):
        robot.show(taught.spin, driven=True)
        robot.obey()
        speeds.append(robot.command.linear.x)
    taught.until(lambda: robot.state == "lost")
    assert max(speeds) <= 0.1
    assert sum(speeds) / robot.settings.rate == pytest.approx(0.5, abs=0.03)


def test_the_memory_is_read_once_and_takes_the_options(taught, monkeypatch):
    paths, load = [], kenyon.Memory.load
    monkeypatch.setattr(kenyon.Memory, "load", lambda path, *model: paths.append(path) or load(path, *model))
    node = taught.node(options='{"threads": 1}')
    assert len(paths) == 1
    assert node._memory.model.options["threads"] == 1


def test_it_stops_at_once_while_the_camera_is_covered(taught):
    _, robot = taught.node(), taught.robot()
    drive(taught, robot)
    covered = robot.view()
    covered.data = array.array("B", bytes(len(covered.data)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(robot, "view", lambda: covered)
        robot.show(taught.spin, driven=True)
    assert robot.command == Twist()
    taught.until(lambda: robot.state == "lost")
    robot.show(taught.spin, driven=True)
    assert robot.command.linear.x > 0


@pytest.mark.parametrize("camera", ["silent", "frozen", "broken"])
def test_it_stops_without_a_frame_in_time(taught, camera):
    _, robot = taught.node(frame_timeout=0.3), taught.robot()
    commands, images = taught.listen(robot, Twist, "cmd_vel"), robot.create_publisher(Image, "image", 1)
    robot.call("start_repeating", taught.spin)
    frame = robot.view()
    while not (commands and commands[-1].linear.x):
        frame.header.stamp.sec += 1
        images.publish(frame)
        taught.spin(0.05)
    while commands[-1] != Twist() or robot.state != "no_frame":
        if camera == "broken":
            frame.header.stamp.sec, frame.encoding = frame.header.stamp.sec + 1, "32FC1"
        if camera != "silent":
            images.publish(frame)
        taught.spin(0.05)


def start(graph, *parameters):
    """Runs the node as a program."""
    given = [f"memory:={graph.memory}", "fov:=360", f"frame_timeout:={PATIENCE}", *parameters]
    arguments = ["--ros-args", "-r", f"__ns:=/{graph.namespace}", *(word for p in given for word in ("-p", p))]
    return subprocess.Popen([sys.executable, "-m", "kenyon.ros2", *arguments], stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_and_saves_on_a_signal(taught, ending):
    robot = taught.robot()
    with start(taught) as process:
        try:
            stored = taught.listen(robot, Odometry, "kenyon/new_place")
            drive(taught, robot)
            process.send_signal(ending)
            taught.until(lambda: robot.command == Twist())
            assert process.wait(PATIENCE) == 0, process.stderr.read()
        finally:
            process.kill()
    assert kenyon.Memory.load(taught.memory).contents()["places"] >= len(stored) > 0


def test_a_route_that_is_being_taught_is_saved_on_shutdown(graph):
    node, robot = graph.node(), graph.robot()
    robot.call("start_teaching", graph.spin)
    robot.command.linear.x = 0.4
    for _ in range(5):
        robot.show(graph.spin)
        robot.obey()
    graph.destroy(node)
    assert kenyon.Memory.load(graph.memory).contents()["views"] == 5


def test_places_and_loops_have_the_stamps_of_their_images(graph):
    node, robot = graph.node(mapping=True, keyframes=False), graph.robot()
    places, stored, loops, handled = (
        graph.listen(robot, kind, f"kenyon/{topic}")
        for kind, topic in ((PoseStamped, "place"), (Odometry, "new_place"), (Odometry, "loop"), (Header, "handled"))
    )
    robot.call("stop_repeating", graph.spin)  # which waits until the two have found each other
    lap = [
        PlanarPose(5 + math.cos(a), 5 + math.sin(a), a + math.pi / 2) for a in (i * math.tau / 30 for i in range(30))
    ]
    robot.pose = lap[0]
    for turn in 0, math.radians(15):
        for pose in lap:
            robot.push(pose._replace(yaw=pose.yaw + turn))
            robot.show(graph.spin)
    graph.until(lambda: len(stored) == len(handled) == 60 and len(places) == len(loops))
    assert [place.header.stamp for place in stored] == [header.stamp for header in handled]
    assert len(loops) >= 20
    for loop, place in zip(loops, places, strict=True):
        earlier, later = (int(name.removeprefix("place_")) for name in (loop.header.frame_id, loop.child_frame_id))
        assert abs(later - 30 - earlier) <= 1
        assert loop.header.stamp == place.header.stamp == handled[later].stamp
        assert place.pose.position == stored[earlier].pose.pose.position
    turns = [2 * math.asin(loop.pose.pose.orientation.z) for loop in loops]
    assert math.degrees(statistics.median(turns)) == pytest.approx(15, abs=4)
    assert 0 < loops[-1].pose.covariance[35] < math.radians(20) ** 2

    graph.destroy(node)
    saved = graph.memory.read_bytes()
    assert kenyon.Memory.load(graph.memory).contents()["places"] == 60
    node = graph.node(mapping=True, read_only=True)
    places.clear()
    while not places:
        robot.push(lap.pop())
        robot.show(graph.spin)
    with pytest.raises(ValueError, match="read_only"):
        robot.call("start_teaching", graph.spin)
    graph.destroy(node)
    assert graph.memory.read_bytes() == saved


def test_a_parked_robot_does_not_fill_the_map(graph):
    node, robot = graph.node(mapping=True), graph.robot()
    for _ in range(10):
        robot.show(graph.spin)
    graph.destroy(node)
    assert kenyon.Memory.load(graph.memory).contents()["places"] == 1


def test_only_the_newest_of_waiting_frames_is_used(taught):
    node, camera = taught.node(image_transport="compressed", stamped=True), taught.add(Node, "camera")
    handled, commands = taught.listen(camera, Header, "kenyon/handled"), taught.listen(camera, TwistStamped, "cmd_vel")
    images = camera.create_publisher(CompressedImage, "image/compressed", 10)
    taught.until(images.get_subscription_count)
    node.start_repeating()
    world = kenyon.World.generate()
    PIL.Image.fromarray(world.render(*world.poses("Route1")[0], altitude=0.2)).save(
        file := io.BytesIO(), "JPEG", quality=95
    )
    frame = CompressedImage(format="rgb8; jpeg compressed bgr8", data=file.getvalue())
    for frame.header.stamp.sec in range(1, 6):  # The node is not being served, as if it were busy.
        images.publish(frame)
    taught.until(lambda: handled and commands)
    assert [header.stamp.sec for header in handled] == [5]
    assert commands[0].twist.linear.x > 0


def test_mistakes_are_named(graph):
    for name, value, cause in ("speed", -1, "above 0"), ("fov", "wide", "type float"), ("options", "[", "JSON"):
        with pytest.raises(ValueError, match=f"{name}.*{cause}"):
            graph.node(**{name: value})
    _, robot = graph.node(), graph.robot()
    for service, cause in ("start_repeating", "no route"), ("stop_teaching", "nothing is being taught"):
        with pytest.raises(ValueError, match=cause):
            robot.call(service, graph.spin)
    robot.call("start_teaching", graph.spin)
    with pytest.raises(ValueError, match="stop_teaching first"):
        robot.call("start_repeating", graph.spin)


def test_the_ros_package_installs_what_its_launch_files_name(graph, tmp_path):
    """Installs it as colcon does, and finds the programs as ros2 run does."""
    from ament_index_python import get_package_prefix

    prefix, work = tmp_path / "install", str(tmp_path)
    steps = ["egg_info", "--egg-base", work, "build", "--build-base", work, "install", "--prefix", str(prefix)]
    steps += ["--record", f"{work}/installed", "--single-version-externally-managed"]
    subprocess.run([sys.executable, "-W", "ignore", "setup.py", "-q", *steps], cwd=PACKAGE, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMENT_PREFIX_PATH", str(prefix))
        programs = Path(get_package_prefix("kenyon_ros"), "lib", "kenyon_ros")
    nodes = {"node": graph.node(), "simulator": graph.robot()}
    launched = [
        n for path in (prefix / "share/kenyon_ros/launch").iterdir() for n in ElementTree.parse(path).iter("node")
    ]
    assert {element.get("exec") for element in launched} == nodes.keys()
    for element in launched:
        assert os.access(programs / element.get("exec"), os.X_OK)
        assert all(nodes[element.get("exec")].has_parameter(p.get("name")) for p in element.iter("param"))
    path = os.pathsep.join([*map(str, prefix.glob("lib/python*/site-packages")), *sys.path])
    command = [programs / "node", "--ros-args", "-p", "speed:=0"]
    ended = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (
        1,
        "kenyon: the parameter speed must be above 0, not 0.0",
    )
