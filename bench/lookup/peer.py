"""Time SciPy's sparse products on the codes that peer.go pipes in."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Vector = NDArray[np.float32]


def take(count: int, dtype: str) -> NDArray[Any]:
    return np.frombuffer(sys.stdin.buffer.read(4 * count), dtype)


def unit_rows(count: int, cells: int) -> sp.csr_array:
    indices, values = [], []
    for _ in range(count):
        active = int(take(1, "<i4")[0])
        indices.append(take(active, "<i4"))
        row = take(active, "<f4")
        values.append(row / np.linalg.norm(row))
    starts = np.cumsum([0, *map(len, indices)], dtype=np.int32)
    return sp.csr_array((np.concatenate(values), np.concatenate(indices), starts), (count, cells))


def median_seconds(product: Callable[[Vector], Vector], queries: Vector, rounds: int, top: int) -> float:
    seconds = []
    for query in [*queries] * rounds:
        start = time.perf_counter()
        np.argpartition(product(query), -top)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    places, count, cells, rounds, top = map(int, take(5, "<i4"))
    rows = unit_rows(places, cells)
    queries = unit_rows(count, cells).toarray()
    columns = rows.tocsc()

    def by_active_columns(query: Vector) -> Vector:
        active = np.flatnonzero(query)
        return columns[:, active] @ query[active]

    result = {
        "CSR": median_seconds(lambda query: rows @ query, queries, rounds, top),
        "CSC": median_seconds(by_active_columns, queries, rounds, top),
        "Best": [float(by_active_columns(query).max()) for query in queries],
    }
    print(json.dumps(result))


main()
