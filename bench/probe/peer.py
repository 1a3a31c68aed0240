"""Time scikit-learn's logistic regression on a file of codes, for main.go.

Usage: python peer.py CODES.jsonl C raw|normalised
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize


def fit(form: str, codes: Any, labels: list[str], c: float) -> dict[str, Any]:
    start = time.perf_counter()
    model = LogisticRegression(C=c, solver="lbfgs", max_iter=1000).fit(codes, labels)
    seconds = time.perf_counter() - start
    objective = log_loss(labels, model.predict_proba(codes)) + np.sum(model.coef_**2) / (2 * c * len(labels))
    return {
        "Input": f"scikit-learn, {form}",
        "Seconds": seconds,
        "Objective": float(objective),
        "Iterations": int(model.n_iter_[0]),
    }


def main() -> None:
    path, c, scaling = sys.argv[1:]
    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    labels = [str(Path(row["name"]).parent) for row in rows]
    dense = np.zeros((len(rows), rows[0]["size"]), np.float32)
    for out, row in zip(dense, rows, strict=True):
        out[row["cells"]] = row["values"]
    if scaling == "normalised":
        dense = normalize(dense)
    forms = {"dense": dense, "sparse": sp.csr_array(dense)}
    print(json.dumps([fit(form, codes, labels, float(c)) for form, codes in forms.items()]))


main()
