"""Runs jobs here, on all cores or on a Dask cluster. Where a job runs never changes its result."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Protocol, TypeVar

from extractml.errors import InputError, SystemFault
from extractml.threads import one_thread

Done = TypeVar("Done", covariant=True)
Progress = Callable[[int, int], None]  # steps done, and steps in all

_WORTH_A_POOL = 2.5  # seconds of work left; starting the workers takes about half of that


class Job(Protocol[Done]):
    @property
    def kind(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def heavy(self) -> bool: ...
    def __call__(self) -> Done: ...


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None: all cores
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}; leave it out to use all cores.")

    def run(self, work: Sequence[Job[Done]]) -> Iterator[tuple[int, Done]]:
        """Each job's position and result, as it finishes."""
        done, total = 0, sum(job.size for job in work)
        report = self.progress or (lambda done, total: None)
        report(done, total)
        for index, result in _on_cluster(work, self.scheduler) if self.scheduler and work else self._locally(work):
            done += work[index].size
            report(done, total)
            yield index, result

    def _locally(self, work: Sequence[Job[Done]]) -> Iterator[tuple[int, Done]]:
        """Starts here, with one job of each kind, and hands over to a pool once the rest looks worth it."""
        firsts = {job.kind: index for index, job in reversed(list(enumerate(work)))}
        waiting = sorted(range(len(work)), key=lambda index: firsts[work[index].kind] != index)
        pace: dict[str, float] = {}
        heavy = any(job.heavy for job in work)
        while waiting:
            left = sum(pace.get(work[index].kind, 0) * work[index].size for index in waiting)
            if self.jobs != 1 and len(waiting) > 1 and (heavy or left > _WORTH_A_POOL):
                # The longest first, so that no worker is left alone at the end.
                waiting.sort(
                    key=lambda index: (not work[index].heavy, -pace.get(work[index].kind, 0) * work[index].size)
                )
                yield from _in_pool(work, waiting, self.jobs)
                return
            index, start = waiting.pop(0), time.perf_counter()
            result = work[index]()
            pace[work[index].kind] = (time.perf_counter() - start) / work[index].size
            yield index, result


def _on_worker(index: int, job: Job[Done]) -> tuple[int, Done]:
    one_thread()  # and for good: a job that ends must not give BLAS its threads back while another runs beside it
    return index, job()


def _in_pool(work: Sequence[Job[Done]], waiting: list[int], jobs: int | None) -> Iterator[tuple[int, Done]]:
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    count = min(jobs or joblib.cpu_count(), len(waiting))
    setup = {"initializer": _follow_parent, "initargs": (os.getpid(),)}
    with joblib.parallel_config("loky", inner_max_num_threads=1, **setup):
        pool = joblib.Parallel(count, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    try:
        yield from pool(joblib.delayed(_on_worker)(index, work[index]) for index in waiting)
    except TerminatedWorkerError:
        raise SystemFault(
            "A worker was killed, perhaps for lack of memory. Run again with fewer --jobs to go on."
        ) from None


def _follow_parent(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent ends, however that happens."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if os.name != "nt":
            while os.getppid() == parent:
                time.sleep(0.25)
        elif (handle := multiprocessing.parent_process()) and handle.sentinel:  # there an orphan keeps its parent's id
            handle.join()
        else:
            return
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(work: Sequence[Job[Done]], address: str) -> Iterator[tuple[int, Done]]:
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs Dask. In extractml\'s folder, run: pip install ".[cluster]"')
    from extractml.cluster import run_on_cluster

    return run_on_cluster([partial(_on_worker, index, job) for index, job in enumerate(work)], address)
