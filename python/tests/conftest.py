"""These tests run against the installed package, and compare it with the command that KENYON_COMMAND names."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
NUMBER = re.compile(r"-?\d+\.?\d*")


@pytest.fixture(scope="session")
def fixtures():
    return REPOSITORY / "testdata" / "fixtures"


@pytest.fixture(scope="session")
def examples():
    return REPOSITORY / "examples"


@pytest.fixture(scope="session")
def command():
    """Runs the command, and returns what it printed."""
    program = os.environ.get("KENYON_COMMAND", "kenyon")
    return lambda *args: subprocess.run([program, *map(str, args)], check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture
def run_page(examples, tmp_path, monkeypatch, capsys):
    """Runs the Python examples of a page of docs/ in order, in tmp_path, and returns their variables.

    Where a block of text directly follows an example, the example must print it, but for rounding.
    """

    def run(page):
        (tmp_path / "examples").symlink_to(examples)
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(tmp_path)
        text, made = (REPOSITORY / "docs" / page).read_text(encoding="utf-8"), {}
        for code, shown in re.findall(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", text, re.M | re.S):
            if "__main__" in code:  # which needs a script of its own
                continue
            exec(code, made)
            printed = capsys.readouterr().out
            if shown:
                assert NUMBER.sub(" ", printed).split() == NUMBER.sub(" ", shown).split()
                got, want = ([float(number) for number in NUMBER.findall(lines)] for lines in (printed, shown))
                assert got == pytest.approx(want, rel=0.005, abs=0.025), printed
        return made

    return run


@pytest.fixture
def pixels():
    """Five images, 28 wide and 20 high, of coarse blocks that survive resizing."""
    return np.random.default_rng(1).integers(0, 256, (5, 5, 7, 3), np.uint8).repeat(4, 1).repeat(4, 2)


def pytest_sessionfinish(session):
    """Fails the run if a test was skipped although KENYON_TEST_ALL is set, as it is in CI."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("KENYON_TEST_ALL") and (skipped := reporter.stats.get("skipped")):
        for report in skipped:
            reporter.write_line(f"KENYON_TEST_ALL is set, but {report.nodeid} was skipped: {report.longrepr[-1]}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
