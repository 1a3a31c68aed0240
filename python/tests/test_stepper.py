import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kenyon

STEPS = 12


@pytest.fixture(scope="module")
def model(fixtures):
    return kenyon.open(fixtures / "snn.safetensors", size=(28, 20), steps=STEPS)


def events(stepper):
    return [[step, cell] for step in range(STEPS) for cell in stepper.step()]


def test_steps_add_up_to_the_code(model, pixels):
    seen, stepper = model.inspect(pixels[0]), model.stepper()
    assert len(seen.spikes) > 0
    assert_array_equal(np.bincount(seen.spikes[:, 1], minlength=model.cells), model.encode(pixels[0])[0])
    stepper.show(pixels[0])
    assert_array_equal(events(stepper), seen.spikes)
    assert stepper.costs() == seen.costs
    assert_array_equal(stepper.step(), np.flatnonzero(stepper.stages()["kc"]))

    stepper.reset()
    stepper.show_planes(pixels[0, :, :, 1:].transpose(2, 0, 1) / 255)
    assert_array_equal(events(stepper), seen.spikes)


def test_potentials_last_from_frame_to_frame(model, pixels):
    alone, kept = model.encode(pixels[0])[0], model.stepper().encode([pixels[0]] * 2)
    assert_array_equal(kept[0], alone)
    assert (kept[1] != alone).any()


def test_ready_made_spikes_owe_nothing_to_the_seed(model, pixels):
    spikes, runs = pixels[0, :, :, 1:].transpose(2, 0, 1) > 127, []
    for seed in 1, 2:
        stepper = kenyon.open(model.name, **model.options, seed=seed).stepper()
        stepper.show_spikes(spikes)
        runs.append(events(stepper))
    assert runs[0] == runs[1] != []
    with pytest.raises(ValueError, match="0 or 1"):
        stepper.show_spikes(spikes / 2)


def test_a_conventional_model_has_no_stepper():
    with pytest.raises(ValueError, match="does not spike"):
        kenyon.open("paper-ann").stepper()
