"""Reads a batch of pixels from main.go, and encodes it once for each line that follows."""

import json
import math
import sys
import time

import numpy as np

import kenyon

model, shape = kenyon.open(sys.argv[1]), (*map(int, sys.argv[2:]), 3)
pixels = np.frombuffer(sys.stdin.buffer.read(math.prod(shape)), np.uint8).reshape(shape)
for line in sys.stdin.buffer:
    sparse = line.strip() == b"sparse"
    start = time.perf_counter()
    codes = model.encode(pixels, sparse=sparse)
    seconds = time.perf_counter() - start
    total = np.sum(codes if isinstance(codes, np.ndarray) else codes.data, dtype=np.float64)
    del codes  # outside the time, as Go's garbage is
    print(json.dumps({"Seconds": seconds, "Sum": float(total)}), flush=True)
