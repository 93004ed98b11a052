"""An entry of the catalogue of findings."""

from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    """How much a finding bears on the answer. Lower values are told first."""

    SERIOUS = 0  # the answer may be wrong, or something is missing from it
    CHECK = 1  # worth a look before the answer is used
    REMARK = 2  # for completeness


@dataclass(frozen=True)
class Meaning:
    """What a finding's code means, and what to do about it, in the manual's words."""

    code: str
    severity: Severity
    means: str
    advice: str
