"""Dose-response curves, and each sample's IC50."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from extractml.api.lab_result import LabResult
from extractml.errors import InputError, argument_named
from extractml.lab.columns import as_names
from extractml.lab.dose_response import results
from extractml.lab.dose_response.curve import FEWEST_DOSES
from extractml.lab.dose_response.estimate import Potency, estimate
from extractml.lab.dose_response.reading import DOSE, dose_series
from extractml.lab.series import read_series
from extractml.tables.sheet import TableSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class DoseResponse(LabResult):
    """Fitted dose-response curves. `table` has a row per sample, with `ic50`, `low` and `high`.

    Attributes:
        potencies: Each sample with its curve, from which the tables are made.
    """

    command = "dose-response"

    potencies: tuple[Potency, ...]

    def figure(self) -> "Figure":
        """Draws the means with SD bars and their curves, against the dose on a log scale."""
        from extractml.figures.dose_response import dose_response_figure

        return dose_response_figure(self.potencies)


def dose_response(
    table: TableSource,
    *,
    dose: str | None = None,
    response: str | Sequence[str] = (),
    sample: str | Sequence[str] = (),
    n: int | None = None,
    sheet: str | None = None,
    cells: str | None = None,
) -> DoseResponse:
    """Fits a four-parameter logistic curve for each sample, and gives the dose at 50% with its 95% limits.

    Args:
        table: A file or a DataFrame, with doses and with inhibition or viability in percent.
        dose: The column of doses. Guessed if not given.
        response: The columns of percentages. Default: all.
        sample: The columns that tell the samples apart. Guessed if not given.
        n: The number of replicates behind each mean and SD.
        sheet: The sheet of a workbook.
        cells: The cells of one table, such as `A1:F18`, where the sheet holds several.

    Returns:
        Each sample's IC50 and curve, a table for a manuscript, and findings.

    Raises:
        InputError: If the table is faulty, is not in percent, or has too few doses.
    """
    read = read_series(table, DOSE, dose, as_names(response), as_names(sample), sheet=sheet, cells=cells, n=n)
    samples = dose_series(read.series, read.source)
    potencies = tuple(map(estimate, samples))
    if all((one.doses > 0).sum() < FEWEST_DOSES for one in samples):
        raise InputError(
            f"{read.source}: {samples[0].sample}: {potencies[0].reason} If the columns are misread, "
            f"give {argument_named('dose')}, {argument_named('response')} or {argument_named('sample')}."
        )
    findings = [finding for potency in potencies for finding in results.findings_of(potency)]
    return DoseResponse(
        title="IC50",
        table=results.ic50_table(potencies),
        notes=(
            read.fitted,
            *read.notes,
            "ic50 is the dose at 50%, with 95% limits; midpoint is the dose halfway between bottom and top.",
        ),
        findings=(*read.findings, *findings),
        manuscript=results.manuscript_table(potencies),
        methods=results.methods(potencies),
        potencies=potencies,
    )
