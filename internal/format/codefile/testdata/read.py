"""Reads a folder of the test's files, and one of files with no rows, as users would."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

full, empty = map(Path, sys.argv[1:])
codes = np.array([[0.1, 0, -2, 3e-9], [0, 0, 0, 0], [0, 0, 5, 6]], np.float32)
names = ["bées/🐝.png", "bées/🐝.png", '="a",\nb']
events = [[0, 0, 0], [0, 0, 3], [0, 2, 2], [2, 1, 1]]

np.testing.assert_array_equal(np.load(full / "codes.npy"), codes, strict=True)

npz = np.load(full / "codes.npz")
np.testing.assert_array_equal(npz["codes"], codes, strict=True)
assert npz["names"].tolist() == names
assert npz["scan"].tolist() == [0, 1, 0]
assert (npz["fingerprint"].item(), npz["model"].item(), npz["version"].item()) == ("0123abcd", "a-model", 1)
assert json.loads(npz["options"].item()) == {"scan": 2}

mat = scipy.io.loadmat(full / "codes.mat", squeeze_me=True)
assert scipy.sparse.issparse(mat["codes"])
np.testing.assert_array_equal(mat["codes"].toarray(), codes)
assert mat["names"].tolist() == names
assert mat["scan"].tolist() == [0, 1, 0]
assert (mat["fingerprint"], mat["format_version"]) == ("0123abcd", 1)

with (full / "codes.csv").open(encoding="utf-8", newline="") as file:
    titles, *table = csv.reader(file)
assert titles == ["name", "scan", "kc0", "kc1", "kc2", "kc3"]
assert [row[0] for row in table] == [*names[:2], "'" + names[2]]
np.testing.assert_array_equal(np.array([row[2:] for row in table], np.float32), codes)

for text, name, want in zip((full / "codes.jsonl").read_bytes().splitlines(), names, codes, strict=True):
    line = json.loads(text)
    dense = np.zeros(line["size"], np.float32)
    dense[line["cells"]] = line["values"]
    np.testing.assert_array_equal(dense, want)
    assert line["name"] == name

spikes = np.load(full / "spikes.npz")
assert np.stack([spikes["image"], spikes["step"], spikes["cell"]], 1).tolist() == events
assert (spikes["steps"], spikes["size"], spikes["names"].tolist()) == (3, 4, names)
assert np.loadtxt(full / "spikes.csv", int, delimiter=",", skiprows=1).tolist() == events

assert np.load(empty / "codes.npy").shape == (0, 4)
assert np.load(empty / "codes.npz")["codes"].shape == (0, 4)
assert scipy.io.loadmat(empty / "codes.mat")["codes"].shape == (0, 4)
assert np.load(empty / "spikes.npz")["cell"].shape == (0,)
