import json
import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import kenyon

WAY = [(5, 3), (5.1, 4), (5, 4.5)]


@pytest.fixture(scope="module")
def world():
    return kenyon.World.generate(seed=3)


@pytest.fixture(scope="module")
def memory(world):
    memory = kenyon.Memory(kenyon.open(threads=1))
    memory.learn_route(world.views(WAY), fov=360)
    return memory


def test_a_world_stands_alone(world):
    view = world.render(5, 5, 90)
    assert view.shape == (75, 360, 3)
    assert view[-1, 0].tolist() == [229, 183, 90]
    assert (np.roll(view, 30, 1) != world.render(5, 5, 120)).mean() < 0.001
    assert world.render(5, 5, fov=296, width=74, height=19).shape == (19, 74, 3)
    twin = pickle.loads(pickle.dumps(world))
    assert_array_equal(twin.render(5, 5, 90), view)
    assert_array_equal(twin.routes["Route8"], world.routes["Route8"])


def test_mistakes_are_named(world, memory, tmp_path):
    (tmp_path / "cut.mat").write_bytes(b"MATLAB 5.0 MAT-file")
    for message, mistake in {
        "cut off": lambda: kenyon.World.load(tmp_path / "cut.mat"),
        "no route 'Nope'": lambda: world.walk("Nope"),
        "no protocol": lambda: world.walk(WAY, "easy"),
        "colour": lambda: world.render(0, 0, colour=1),
        "no route has been": kenyon.Memory(memory.model).pilot,
        "another shape": lambda: memory.pilot().steer(np.zeros((75, 75, 3), np.uint8)),
        "360° wide": lambda: memory.learn_route(world.render(0, 0), fov=60),
    }.items():
        with pytest.raises(ValueError, match=message):
            mistake()


def test_a_pilot_steers_as_the_command_does(world, memory, command, tmp_path):
    ant, pilot, turns = world.walk(WAY, seed=1), memory.pilot(), []
    while not ant.outcome.done:
        Image.fromarray(ant.view()).save(tmp_path / f"{len(turns)}.png")
        turns.append(pilot.steer(ant.view()).turn)
        ant.step(turns[-1])
    assert ant.outcome.arrived
    assert len(ant.path) == len(turns) + 1
    assert np.argmax(pilot.scan()[1]) in range(28, 37)
    memory.save(tmp_path / "trail.kmem")
    lines = command("steer", "--memory", tmp_path / "trail.kmem", "--json", tmp_path).splitlines()
    assert [json.loads(line)["turn"] for line in lines] == turns


def test_a_mask_hides_the_body(world, memory):
    mask = np.ones((75, 360), bool)
    mask[40:, :50] = False
    masked, view = kenyon.Memory(memory.model), world.render(5, 3, 90)
    masked.learn_route(view, fov=360, mask=mask)
    assert masked.pilot().steer(view * mask[..., None]) == masked.pilot().steer(view)


def test_navigate_gives_the_commands_json(command):
    result = kenyon.navigate(only="Route2", protocols="resets", baselines=False)
    assert result["rows"][0]["arrivals"] == 1
    assert result == json.loads(command("navigate", "--only=Route2", "--protocols=resets", "--no-baselines", "--json"))


def test_the_environment_passes_gymnasiums_checker(world, memory):
    gymnasium = pytest.importorskip("gymnasium")
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make("kenyon.gym:Kenyon/Route-v0", protocol="hard", render_mode="rgb_array").unwrapped)
    env, pilot = gymnasium.make("kenyon.gym:Kenyon/Route-v0", world=world, route=WAY), memory.pilot()
    view, info = env.reset(seed=1)
    earned = 0
    while not info["done"]:
        view, reward, terminated, truncated, info = env.step(np.float32([pilot.steer(view).turn / 180]))
        earned += reward
    assert (terminated, truncated) == (True, False)
    assert earned == pytest.approx(1 + info["along"] - info["distance"])


def test_the_example_of_the_manual_arrives(examples):
    page, made = (examples.parent / "docs/reference/routes.md").read_text(encoding="utf-8"), {}
    exec(page.split("```python\n")[1].split("```")[0], made)
    assert made["ant"].outcome.arrived


def test_poses_thin_the_views_and_odometry_leads_home(world):
    places = [{"x": 5, "y": 3 + 0.025 * i, "yaw": np.pi / 2} for i in range(41)]
    views = [world.render(p["x"], p["y"], 90) for p in places]
    memory, live = kenyon.Memory(kenyon.open(threads=1)), kenyon.Memory(kenyon.open(threads=1))
    memory.learn_route(views, fov=360, poses=places)
    walk = live.start_route(fov=360)
    for view, place in zip(views, places, strict=True):
        walk.add(view, place)
    walk.finish()

    def homeward(taught):
        pilot = taught.pilot(reverse=True)
        return [pilot.steer(world.render(5, p["y"], -90), odometry={**p, "yaw": -np.pi / 2}) for p in places[::-8]]

    answers = homeward(memory)
    assert answers == homeward(live)
    assert [s.index for s in answers] == [10, 8, 6, 4, 2, 0]
    assert [s.arrived for s in answers] == [False] * 5 + [True]
    assert max(abs(360 * s.shift) for s in answers) < 2
    assert max(abs(s.turn) for s in answers) < 15  # which includes the next bend, as the views show it
    with pytest.raises(ValueError, match="2 poses"):
        memory.learn_route(views[:3], poses=places[:2])
