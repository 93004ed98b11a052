"""Threads: one for BLAS, and a few for long streams of array work."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from extractml.arrays import Floats

_ROWS_AT_ONCE = 4096


@cache
def _controller() -> ThreadpoolController:
    # glibc hands freed arrays back to the system, to be faulted in again at every step, unless it has seen a larger
    # one freed. This block is never touched, so it costs nothing.
    np.empty(4_000_000)
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Keeps BLAS to one thread: small matrices gain nothing from more, and the last bits would depend on the count."""
    return _controller().limit(limits=1)


def by_rows(work: Callable[[Floats], Floats], x: Floats, jobs: int | None) -> Floats:
    """Gives `work(x)`, sharing a long `x` among threads. It is cut the same way whatever `jobs` is."""
    parts = [x[start : start + _ROWS_AT_ONCE] for start in range(0, max(len(x), 1), _ROWS_AT_ONCE)]
    with ThreadPoolExecutor(min(jobs or os.cpu_count() or 1, len(parts))) as pool:
        return np.concatenate(list(pool.map(work, parts)))
