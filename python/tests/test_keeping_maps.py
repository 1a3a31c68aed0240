import re
import shutil

import numpy as np
import pytest
from PIL import Image

import kenyon

LANE = [(2.0 * i, 0.0, 0.0, 0.0) for i in range(36)]


@pytest.fixture
def folder(examples, tmp_path, monkeypatch):
    shutil.copytree(examples / "route", tmp_path / "examples" / "route")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_example_of_the_manual_runs(examples, folder):
    page = (examples.parent / "docs/reference/maps.md").read_text(encoding="utf-8")
    made = {}
    exec(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[-1], made)
    assert made["memory"].contents()["places"] == 26
    assert (folder / "lane.html").read_text(encoding="utf-8").count("<img ") > 50


def test_gtsam_reads_and_writes_the_graph(folder):
    gtsam = pytest.importorskip("gtsam")
    day, dusk = kenyon.Memory(kenyon.open()), kenyon.Memory(kenyon.open())
    day.learn_places("examples/route/day", poses=LANE)
    dusk.learn_places("examples/route/dusk", poses=[(100.0, 2.4 * i, 0.0, np.pi / 2) for i in range(36)])
    with pytest.warns(UserWarning, match="no loop"):
        day.export(g2o="lane.g2o")
    day.merge(dusk, loops=True)
    day.export(g2o="lane.g2o", position_drift=1)
    graph, start = gtsam.readG2o("lane.g2o", is3D=False)
    graph.add(gtsam.PriorFactorPose2(0, start.atPose2(0), gtsam.noiseModel.Isotropic.Sigma(3, 1e-3)))
    gtsam.writeG2o(graph, gtsam.GaussNewtonOptimizer(graph, start).optimize(), "better.g2o")
    day.set_poses("better.g2o")
    x, y = np.array([[w["pose"]["x"], w["pose"]["y"]] for w in day.waypoints()]).T
    assert np.hypot(x[36:] - x[:36], y[36:] - y[:36]).mean() < 1.5


def test_pictures_poses_and_repair(folder):
    frames = {path.stem: np.asarray(Image.open(path)) for path in sorted(folder.glob("examples/route/day/*.jpg"))}
    memory = kenyon.Memory(kenyon.open())
    for _ in range(2):
        with memory.mapper("lane.kmem", keyframes=True) as mapper:
            visits = mapper.add(list(frames.values()), list(frames))
    assert visits[-1].index is None
    memory.report("lane.html", frames)
    assert "no picture" not in (folder / "lane.html").read_text(encoding="utf-8")
    places = memory.contents()["places"]
    memory.set_poses([(i, 1) for i in range(places)])
    assert memory.waypoints()[2]["pose"] == {"x": 2, "y": 1}
    with pytest.raises(ValueError, match="no walk 7"):
        memory.forget_places(walks=7)

    whole = (folder / "lane.kmem").read_bytes()
    (folder / "lane.kmem").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(ValueError, match="kenyon memory repair lane"):
        kenyon.Memory.load("lane.kmem")
    lost = kenyon.Memory.repair("lane.kmem", "mended.kmem")
    assert lost["lines"]
    assert lost["places"] == [{"first": kenyon.Memory.load("mended.kmem").contents()["places"], "last": places - 1}]
    with pytest.raises(OSError, match="file exists"):
        kenyon.Memory.repair("lane.kmem", "mended.kmem")
