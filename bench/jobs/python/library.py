"""Does the jobs of ../library/main.go in Python, and prints how long the calls took.

Usage: python library.py batch|encode|recall|map|steer PIXELS WIDTH HEIGHT [MEMORY]
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from stopwatch import measure

import kenyon


def frame_job(name: str, memory_path: str) -> Callable[[Any], object]:
    if name == "recall":
        walk = kenyon.Memory.load(memory_path).walk(1)
        return lambda frame: walk.recall(frame, 1)
    if name == "map":
        return kenyon.Memory(kenyon.open("ranger")).mapper().add
    if name == "steer":
        return kenyon.Memory.load(memory_path).pilot().steer
    return kenyon.open("ranger").encode


def main() -> None:
    job, path, width, height = sys.argv[1:5]
    shape = (int(height), int(width), 3)
    if job == "batch":
        print("timed", *measure(kenyon.open("forager").encode, [np.fromfile(path, np.uint8).reshape(-1, *shape)]))
        return
    with open(path, "rb") as file:
        frames = (np.frombuffer(rgb, np.uint8).reshape(shape) for rgb in iter(lambda: file.read(math.prod(shape)), b""))
        print("timed", *measure(frame_job(job, sys.argv[-1]), frames))


main()
