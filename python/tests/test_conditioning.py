import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kenyon


@pytest.fixture(scope="module")
def model():
    return kenyon.open()


@pytest.fixture
def flowers(examples):
    return examples / "flowers"


def test_a_rate_of_a_tenth_gives_the_rescorla_wagner_curve(model, flowers):
    bee = kenyon.Memory(model, learning_rate=0.1)
    curve = bee.learn_rewards([flowers / "daisy" / "1.jpg"] * 20, 1)
    assert_allclose(curve, 1 - 0.9 ** np.arange(20), rtol=0, atol=1e-12)


def test_the_rule_is_shared_with_the_command(model, flowers, command, tmp_path):
    command("learn", "--memory", tmp_path / "plain.kmem", "--reward", 1, flowers / "daisy" / "1.jpg")
    assert kenyon.Memory.load(tmp_path / "plain.kmem").rule == kenyon.Memory(model).rule
    assert kenyon.Memory(kenyon.open(scan=2)).rule == kenyon.Rule(0.6, None, 0, 0.05, "sparing")

    bee = kenyon.Memory(model, learning_rate=0.2, punishment_rate=0.4, forgetting=0.01, spread=0.5)
    bee.save(tmp_path / "bee.kmem")
    command("learn", "--memory", tmp_path / "bee.kmem", "--reward", -1, flowers / "poppy")
    bee.learn_rewards(flowers / "poppy", -1)
    taught = kenyon.Memory.load(tmp_path / "bee.kmem")
    assert taught.rule == kenyon.Rule(0.2, 0.4, 0.01, 0.5)
    assert_array_equal(taught.weights(), bee.weights())


def test_weights_choices_copies_and_lesions(model, flowers):
    pair = [flowers / "daisy" / "1.jpg", flowers / "poppy" / "1.jpg"]
    bee, codes = kenyon.Memory(model), model.encode(pair)
    with pytest.warns(UserWarning, match="stimulus 1"):
        expected = bee.learn_rewards(np.stack([codes[0], 0 * codes[0], codes[0], codes[1]]), [1, 5, 1, -1])
    assert_allclose(expected[:3], [0, 0, 0.6])
    valences = bee.valences(pair)
    assert_allclose(codes @ bee.weights() / np.linalg.norm(codes, axis=1), valences, rtol=1e-5)
    assert_allclose(bee.choose(pair, temperature=2), np.exp(valences / 2) / np.exp(valences / 2).sum())

    for twin in bee.copy(), copy.copy(bee), copy.deepcopy(bee):
        assert_allclose(twin.learn_rewards(pair[0], -1), valences[:1])
    assert_array_equal(bee.valences(pair), valences)
    assert 0 < bee.copy(kenyon.open(silence=["asot"])).valences(pair)[0] < valences[0]


@pytest.mark.parametrize("name", ["learning_rate", "punishment_rate", "forgetting", "spread"])
@pytest.mark.parametrize("value", [-0.1, 2, float("nan"), "fast"])
def test_an_impossible_setting_is_named(model, name, value):
    with pytest.raises((ValueError, TypeError), match=name.replace("_", ".")):
        kenyon.Memory(model, **{name: value})


def test_the_example_of_the_manual(examples, monkeypatch):
    monkeypatch.chdir(examples.parent)
    page = (examples.parent / "docs/reference/conditioning.md").read_text(encoding="utf-8")
    made = {}
    exec(page.split("```python")[1].split("```")[0], made)
    assert_allclose(made["curve"][:3], [0, 0.1, 0.19])
    assert made["chances"][0] > 0.5
    assert made["bee"].rule == kenyon.Rule(0.1, 0.3, 0.01, 0.5)
