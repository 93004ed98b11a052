"""What every command gives back."""

from dataclasses import dataclass, field

import pandas as pd

from extractml.findings import Finding


@dataclass(frozen=True, kw_only=True)
class Result:
    """A command's tables, with what helps to read them.

    Attributes:
        title: The main table's title.
        table: The main table, which the command line writes to a pipe.
        details: Further tables, by title.
        notes: What helps to read the tables.
        findings: What a statistician would point out, each with its code.
    """

    title: str
    table: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """All the tables by title, the main one first."""
        return {self.title: self.table, **self.details}

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        """The tables as a terminal shows them."""
        return self.tables
