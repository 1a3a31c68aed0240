"""Times calls for bench/jobs."""

import time
from collections.abc import Callable, Iterable
from typing import Any


def measure(call: Callable[[Any], object], arguments: Iterable[Any]) -> tuple[float, float]:
    """Returns the seconds that the calls took in all, by the clock and by the processor."""
    clock = processor = 0.0
    for argument in arguments:
        began, used = time.perf_counter(), time.process_time()
        call(argument)
        clock, processor = clock + time.perf_counter() - began, processor + time.process_time() - used
    return clock, processor
