"""What the results of the lab commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from extractml.api.result import Result
from extractml.findings import Finding
from extractml.outputs import guarding

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class LabResult(Result):
    """A lab step's tables, with its parts of a paper.

    Attributes:
        manuscript: The table as a paper prints it.
        methods: What was done, in sentences for a paper.
    """

    command: ClassVar[str]

    manuscript: pd.DataFrame
    methods: str

    def figure(self) -> "Figure":
        """Draws the result's matplotlib figure, without saving it."""
        raise NotImplementedError

    def save_figure(self, path: str | Path, force: bool = False) -> tuple[Finding, ...]:
        """Saves the figure, as PNG, SVG or PDF by the ending of `path`.

        Args:
            path: The file to write. An earlier, unedited figure of this function is replaced.
            force: Replace any other file too.

        Returns:
            A finding if a label has letters that no installed font can draw.
        """
        from extractml.figures.style import save_figure, styled

        with guarding(self.command, [path], force), styled():
            return save_figure(self.figure(), Path(path))
