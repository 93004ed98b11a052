"""The lab steps that belong in the same paper."""

from typing import Literal

from extractml.config.base import Spec


class IncludeSpec(Spec):
    step: Literal["single-factor", "calibrate", "kinetics", "dose-response"]
    """The command whose results the report takes in."""
    table: str
    """Its table, relative to the config file."""
    sheet: str | None = None
    """The sheet of a workbook."""
    n: int | None = None
    """How many replicates stand behind each mean and SD."""
