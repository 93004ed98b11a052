"""What a response can be: as declared, or as its values and its name show."""

import math
import re
from collections.abc import Iterable

from extractml.arrays import Bools
from extractml.experiment.data import Data

NO_LIMITS = (-math.inf, math.inf)
WHOLE = 100.0  # per cent

_PER_CENT = re.compile(r"[%％]|\bpct\b|\bper ?cent")
# These are shares of a whole, even where no unit is given.
_SHARES = re.compile(
    r"\b(recovery|purity|inhibition|scavenging|efficiency|conversion|removal|encapsulation|entrapment)\b"
)
# A name such as recovery_mg_g or inhibition zone holds another unit or quantity.
_OTHER_QUANTITY = re.compile(r"\b([mµμunk]?g|[mµμun]?mol|[mµμu]l|[cmµμun]m|ppm|zone|diameter|time|rate|fold|[ie]c50)\b")
# These percentages compare with a reference, which they may well exceed.
_NO_WHOLE = re.compile(
    r"\b(swelling|elongation|strain|expansion|overrun|increase|gain|change|growth|enhancement|improvement|relative"
    r"|control|holding|absorption|uptake|rehydration|error|rsd|cv)\b"
)


def is_share(names: Iterable[str], unit: str | None) -> bool:
    """Whether a response's names and unit show it to be a percentage of a whole, such as a recovery."""
    words = " ".join(names).replace("_", " ").casefold()
    if _NO_WHOLE.search(f"{words} {(unit or '').casefold()}"):
        return False
    if unit:
        return bool(_PER_CENT.search(unit.casefold()))
    if _PER_CENT.search(words):
        return True
    return bool(_SHARES.search(words)) and not _OTHER_QUANTITY.search(words)


def limits_of(data: Data, training: Bools | slice = slice(None)) -> tuple[float, float]:
    """The lowest and highest value that may be predicted, with infinity for an open end.

    Unless they are declared, the `training` rows decide: a response that was never negative stays so, and a share
    that never passed 100% stays within it.
    """
    low, high = NO_LIMITS
    if data.limits is not None:
        declared_low, declared_high = data.limits
        if declared_low is not None:
            low = declared_low
        if declared_high is not None:
            high = declared_high
        return low, high
    y = data.y[training]
    if (y >= 0).all():
        low = 0.0
    if data.share and (y <= WHOLE).all():
        high = WHOLE
    return low, high
