"""What every command gives back."""

from dataclasses import dataclass, field

import pandas as pd

from extractml.findings import Finding


@dataclass(frozen=True, kw_only=True)
class Result:
    title: str
    table: pd.DataFrame  # the main table, which a pipe gets
    details: dict[str, pd.DataFrame] = field(default_factory=dict)  # further tables, by title
    notes: tuple[str, ...] = ()  # what helps to read the tables
    findings: tuple[Finding, ...] = ()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {self.title: self.table, **self.details}

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        """The tables as a terminal shows them."""
        return self.tables
