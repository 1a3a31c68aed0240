"""scout-snn in other simulators, and event cameras."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import kenyon

TONIC = np.dtype([("x", np.int16), ("y", np.int16), ("t", np.int64), ("p", bool)])


@pytest.fixture(scope="module")
def events(examples):
    """90 ms of an example that slides past a sensor of 64×48."""
    light = np.log(np.asarray(Image.open(examples / "route/day/05.jpg").convert("L").resize((64, 48))) + 8.0)
    parts = []
    for tick in range(9):
        change = np.roll(light, tick + 1, 1) - np.roll(light, tick, 1)
        y, x = np.nonzero(abs(change) > 0.03)
        part = np.zeros(len(x), TONIC)
        part["x"], part["y"], part["t"], part["p"] = x, y, 10_000 * tick, change[y, x] > 0
        parts.append(part)
    return np.concatenate(parts)


def manual(examples, page):
    text = (examples.parent / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_both_importers_give_every_spike(examples, events, tmp_path, monkeypatch):
    torch, nir = pytest.importorskip("torch"), pytest.importorskip("nir")
    snntorch, norse = pytest.importorskip("snntorch.import_nir"), pytest.importorskip("norse.torch")
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    made = {}
    for block in manual(examples, "models/spiking.md"):  # which writes the graph, reads it back and runs it in snnTorch
        exec(block, made)
    model, graph = made["model"], made["graph"]
    assert_array_equal(made["counts"], model.encode("examples/flowers/daisy"))
    assert {type(node) for node in graph.nodes.values()} == {
        nir.Input,
        nir.Conv2d,
        nir.LIF,
        nir.Flatten,
        nir.Linear,
        nir.Output,
    }

    seen = ["examples/route/day/01.jpg", "examples/route/dusk/09.jpg", events]
    ours = model.spikes(seen)
    assert ours.shape == (model.options["steps"], 5, model.cells)
    assert ours.any((0, 2)).all()
    for net in snntorch.import_from_nir(graph), norse.from_nir(graph, dt=graph.metadata["dt"]):
        state = None
        for step, want in zip(torch.from_numpy(model.retina(seen)), ours, strict=True):
            fired, state = net(step, state)
            assert_array_equal(fired.detach(), want)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_ranger_snn_gives_snntorch_its_spikes_for_pictures_and_events(examples, events):
    import torch
    from snntorch.import_nir import import_from_nir

    model, seen = kenyon.open("ranger-snn", size=(40, 32)), [examples / "route/day/01.jpg", events]
    ours, net, state = model.spikes(seen), import_from_nir(model.to_nir()), None
    assert ours.any((0, 2)).all()
    for step, want in zip(torch.from_numpy(model.retina(seen)), ours, strict=True):
        fired, state = net(step, state)
        assert_array_equal(fired.detach(), want)


def test_other_models_have_no_graph():
    with pytest.raises(ValueError, match="NIR cannot state it; scout-snn and ranger-snn are"):
        kenyon.open("forager-snn").to_nir()
    with pytest.raises(ValueError, match="does not spike"):
        kenyon.open("forager").spikes(np.zeros((8, 8), np.uint8))


@pytest.mark.parametrize("window", ["30ms", 2000])
def test_an_array_its_frames_and_its_file_give_the_commands_codes(command, events, tmp_path, window):
    np.save(path := tmp_path / "walk.npy", events)
    command("encode", "--model", "scout-snn", "--window", window, "-o", tmp_path / "codes.npy", path)
    want, model = np.load(tmp_path / "codes.npy"), kenyon.open("scout-snn", window=window, sensor=(64, 48, 2))
    frames = kenyon.Events(events, window)
    assert len(want) == len(frames) == (3 if window == "30ms" else -(-len(events) // window))
    for given in events, path, frames, list(frames), kenyon.Events(path, window):
        assert_array_equal(model.encode(given), want)
    assert_array_equal(model.encode(frames[::-1]), want[::-1])
    assert_array_equal(model.stepper().encode(events)[0], want[0])
    assert_array_equal(model.inspect(frames[1]).code, want[1])


def test_events_are_spikes_of_their_own_polarity_and_time(events):
    model, swapped = kenyon.open("scout-snn", window="90ms"), events.copy()
    swapped["p"] = ~events["p"]
    retina = model.retina([events, swapped, events[events["t"] < 15_000]])
    assert not retina[:, :, :3].any()
    assert_array_equal(np.unique(retina), [0, 1])
    assert_array_equal(retina[:, 0, 3:], retina[:, 1, :2:-1])
    assert retina[0, 2].sum() > 10 * retina[-1, 2].sum()


def test_faults_are_named(events):
    for faulty, options, message in (
        (events[::-1], {}, "time runs backwards"),
        (events, {"sensor": (64, 40)}, "off the sensor, which is 64x40"),
        (events, {"time_unit": "days"}, "time unit"),
        (events[:0], {}, "empty"),
        (events, {"window": "soon"}, "window"),
    ):
        with pytest.raises(ValueError, match=message):
            kenyon.open("scout-snn", **options).encode(faulty)


@pytest.mark.parametrize("name", ["walk.aedat4", "walk.raw", "walk.dat"])
def test_the_manuals_way_in_from_camera_files(command, examples, events, tmp_path, monkeypatch, name):
    faery = pytest.importorskip("faery")
    monkeypatch.chdir(tmp_path)
    theirs = np.zeros(len(events), faery.EVENTS_DTYPE)
    for field in "txyp":
        theirs[field] = events[field]
    faery.events_stream_from_array(theirs, dimensions=(64, 48)).to_file(name)
    made = {}
    for block in manual(examples, "reference/inputs.md"):
        exec(block.replace("walk.aedat4", name), made)
    want = kenyon.open("scout-snn").encode(events)
    assert_array_equal(made["codes"], want)
    command("encode", "--model", "scout-snn", "-o", "codes.npy", "walk.npz")
    assert_array_equal(np.load("codes.npy"), want)
