"""Names for the array types, and seeds."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A table as named columns of one length: what `pandas.DataFrame` takes.
Columns: TypeAlias = dict[str, Sequence[Any] | NDArray[Any]]


def columns_of(rows: Iterable[Mapping[str, Any]]) -> Columns:
    """Turns rows that all have the same keys into columns."""
    listed = list(rows)
    if not listed:
        return {}
    return {name: [row[name] for row in listed] for name in listed[0]}


def seed_of(*identity: object) -> int:
    """A seed that depends on what a task is, and never on where or when it runs."""
    return int.from_bytes(hashlib.sha256("\0".join(map(str, identity)).encode()).digest()[:8])
