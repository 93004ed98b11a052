"""Runs calls on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from distributed import Client, as_completed

from extractml.errors import InputError, SystemFault

Done = TypeVar("Done")

_CONNECT_SECONDS = 5


def run_on_cluster(calls: Sequence[Callable[[], Done]], address: str) -> Iterator[Done]:
    """The results, as they finish."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        mend = "Start one with `python -m dask scheduler`, or check the address."
        raise InputError(f"No Dask scheduler answers at {address}. {mend}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            mend = f"Run `python -m dask worker {address}`."
            raise InputError(f"The scheduler at {address} has no workers. {mend}") from None
        try:
            futures = [client.submit(call, pure=False) for call in calls]
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except Exception:
            if client.status == "running":
                raise
            logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # or it logs each try to reconnect
            raise SystemFault(f"The scheduler at {address} has gone. Run the command again to go on.") from None
