"""Runs calls on a Dask cluster, through joblib."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib
from distributed import Client
from joblib._dask import DaskDistributedBackend

from extractml.errors import InputError, SystemFault

Done = TypeVar("Done")

_CONNECT_SECONDS = 5


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        # Told of a single worker thread, joblib would do all the work here instead, however many join later.
        return max(super().effective_n_jobs(n_jobs), 2)


def run_on_cluster(calls: Sequence[Callable[[], Done]], address: str) -> Iterator[Done]:
    """The results, as they finish."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        mend = "Start one with `dask scheduler`, or check the address."
        raise InputError(f"No Dask scheduler answers at {address}. {mend}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers. Run `dask worker {address}`.") from None
        backend = _Backend(client=client)
        pool = joblib.Parallel(-1, backend, "generator_unordered", batch_size=1, pre_dispatch="all")
        try:
            yield from pool(joblib.delayed(call)() for call in calls)
        except Exception:
            if client.status == "running":
                raise
            logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # or it logs each try to reconnect
            raise SystemFault(f"The scheduler at {address} has gone. Run the command again to go on.") from None
