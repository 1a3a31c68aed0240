import re
import shutil

from numpy.testing import assert_array_equal


def test_the_examples_of_the_manual_run_in_order(examples, tmp_path, monkeypatch):
    page = (examples.parent / "docs/reference/libraries.md").read_text(encoding="utf-8")
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    made = {}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if "__main__" not in block:  # which needs a script of its own
            exec(block, made)
    assert made["codes"].shape == (32, 16384)
    assert len(made["event_codes"]) == 3
    assert made["answer"].label == "daisy"
    assert made["answer"].valence > 0
    assert_array_equal(made["seen"].code, made["scans"][0])
