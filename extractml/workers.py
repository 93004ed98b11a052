"""Does jobs here, on all cores or on a Dask cluster. Where a job is done never changes its result."""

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

from extractml.errors import InputError, SystemFault, argument_named
from extractml.stages import Stage, stage
from extractml.threads import one_thread

Done = TypeVar("Done", covariant=True)
Progress = Callable[[int, int], None]  # steps done, and steps in all

_SECONDS_WORTH_A_POOL = 2.5  # of work left; starting the workers takes about half of that
_SECONDS_BETWEEN_PARENT_CHECKS = 0.25
# joblib fails on a temporary folder whose name is not ASCII, as under many Windows user names. No array is shared
# through files, so this one is never made.
_NO_FOLDER = "C:\\extractml-unused" if os.name == "nt" else "/extractml-unused"


class Job(Protocol[Done]):
    """A piece of work that can be sent to another process."""

    @property
    def kind(self) -> str:
        """Jobs of one kind take about as long per step."""

    @property
    def size(self) -> int:
        """How many steps of progress it counts for."""

    @property
    def heavy(self) -> bool:
        """Whether it is sure to take longer than starting a pool of workers."""

    def __call__(self) -> Done: ...


@dataclass(frozen=True)
class Workers:
    """Where jobs are done, and who is told of their progress."""

    jobs: int | None = None  # None: all cores
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, not {self.jobs}; leave it out to use all cores.")

    def run(self, work: Sequence[Job[Done]], name: str = "Fitting") -> Iterator[tuple[int, Done]]:
        """Does the jobs as a stage of this name, and gives each one's position and result as it finishes."""
        with stage(name, sum(job.size for job in work)) as current:
            self._report(current)
            if self.scheduler and work:
                results = _on_cluster(work, self.scheduler)
            else:
                results = self._locally(work)
            for index, result in results:
                current.done += work[index].size
                self._report(current)
                yield index, result

    def _report(self, current: Stage) -> None:
        if self.progress:
            self.progress(current.done, current.total)

    def _locally(self, work: Sequence[Job[Done]]) -> Iterator[tuple[int, Done]]:
        """Starts here, with one job of each kind, and hands over to a pool once the rest looks worth it."""
        first_of_kind: dict[str, int] = {}
        for index, job in enumerate(work):
            first_of_kind.setdefault(job.kind, index)
        waiting = sorted(range(len(work)), key=lambda index: first_of_kind[work[index].kind] != index)
        any_heavy = any(job.heavy for job in work)
        seconds_per_step: dict[str, float] = {}

        def expected_seconds(index: int) -> float:
            return seconds_per_step.get(work[index].kind, 0) * work[index].size

        while waiting:
            can_share = self.jobs != 1 and len(waiting) > 1
            if can_share and (any_heavy or sum(map(expected_seconds, waiting)) > _SECONDS_WORTH_A_POOL):
                # The longest first, so that no worker is left alone at the end.
                waiting.sort(key=lambda index: (not work[index].heavy, -expected_seconds(index)))
                yield from _in_pool(work, waiting, self.jobs)
                return
            index = waiting.pop(0)
            start = time.perf_counter()
            result = work[index]()
            seconds_per_step[work[index].kind] = (time.perf_counter() - start) / work[index].size
            yield index, result


def _on_worker(index: int, job: Job[Done]) -> tuple[int, Done]:
    """Does one job in a worker process."""
    # Never undone: a job that ends must not give BLAS its threads back while another is at work beside it.
    one_thread()
    return index, job()


def _in_pool(work: Sequence[Job[Done]], waiting: list[int], jobs: int | None) -> Iterator[tuple[int, Done]]:
    """Does the waiting jobs in processes on this machine."""
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    count = min(jobs or joblib.cpu_count(), len(waiting))
    setup = {"initializer": _follow_parent, "initargs": (os.getpid(),)}
    with joblib.parallel_config("loky", inner_max_num_threads=1, **setup):
        pool = joblib.Parallel(
            count, return_as="generator_unordered", batch_size=1, max_nbytes=None, temp_folder=_NO_FOLDER
        )
    try:
        yield from pool(joblib.delayed(_on_worker)(index, work[index]) for index in waiting)
    except TerminatedWorkerError:
        advice = f"Run again with fewer {argument_named('jobs')} to go on."
        raise SystemFault(f"A worker was killed, perhaps for lack of memory. {advice}") from None


def _follow_parent(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent ends, however that happens."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    """Waits for the parent process to end, and then ends this one."""
    if os.name == "nt":
        # On Windows an orphan keeps its parent's id, so only a handle tells.
        handle = multiprocessing.parent_process()
        if handle is None or not handle.sentinel:
            return
        handle.join()
    else:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_PARENT_CHECKS)
    os._exit(1)


def _on_cluster(work: Sequence[Job[Done]], address: str) -> Iterator[tuple[int, Done]]:
    """Does the jobs on the Dask cluster whose scheduler is at `address`."""
    if find_spec("distributed") is None:
        advice = 'In extractml\'s folder, run: python -m pip install ".[cluster]"'
        raise InputError(f"{argument_named('scheduler')} needs Dask. {advice}")
    from extractml.cluster import run_on_cluster

    return run_on_cluster([partial(_on_worker, index, job) for index, job in enumerate(work)], address)
