"""The other Python jobs of bench/jobs. Each imports only what it needs, since that counts into its memory.

Usage: python peers.py probe CODES.jsonl | pillow FOLDER | nir MODEL [to_nir]
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from stopwatch import measure

import kenyon


def probe(path: str) -> None:
    """Fits scikit-learn's logistic regression to dense and to sparse codes, and gives the quicker time."""
    import scipy.sparse
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    labels = [str(Path(row["name"]).parent) for row in rows]
    dense = np.zeros((len(rows), rows[0]["size"]), np.float32)
    for out, row in zip(dense, rows, strict=True):
        out[row["cells"]] = row["values"]
    dense = normalize(dense)

    def fit(codes: Any) -> None:
        LogisticRegression(C=20, max_iter=1000).fit(codes, labels)

    print("timed", *min(measure(fit, [codes]) for codes in (dense, scipy.sparse.csr_array(dense))))


def pillow(folder: str) -> None:
    """Encodes large JPEG files that Pillow decodes at an eighth of their size, on every core."""
    from PIL import Image

    def reduced(path: Path) -> Any:
        with Image.open(path) as image:
            image.draft("RGB", (300, 300))
            return np.asarray(image)

    model = kenyon.open()
    with ThreadPoolExecutor() as pool:
        print("timed", *measure(lambda paths: model.encode(list(pool.map(reduced, paths))), [Path(folder).iterdir()]))


def nir(name: str, export: str = "") -> None:
    import nir  # noqa: F401

    model = kenyon.open(name)
    if export:
        model.to_nir()


globals()[sys.argv[1]](*sys.argv[2:])
