import pytest
from numpy.testing import assert_array_equal


def test_the_examples_of_the_manual_run_in_order(run_page):
    made = run_page("reference/libraries.md")
    assert made["codes"].shape == (32, 16384)
    assert len(made["event_codes"]) == 3
    assert made["answer"].label == "daisy"
    assert made["answer"].valence > 0
    assert_array_equal(made["seen"].code, made["scans"][0])


def test_the_example_of_the_readme(run_page):
    assert run_page("../README.md")["codes"].shape == (32, 32768)


def test_the_guide_to_bees(run_page):
    assert run_page("guides/bees.md")["bee"].contents()["trials"] == 8


def test_the_guide_to_places(run_page):
    pytest.importorskip("gtsam")
    assert run_page("guides/places.md")["ant"].outcome.arrived


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_guide_to_spikes(run_page):
    pytest.importorskip("snntorch")
    assert run_page("guides/spikes.md")["theirs"].any()
