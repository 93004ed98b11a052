"""The lab steps that belong in the same paper. Each has its command's options, under their names in Python."""

from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from extractml.config.base import Spec, one_or_more
from extractml.config.dataset import TABLE_ENDINGS, Names

# Nothing else is ever copied into a run, whatever a config names.
_TABLE_ENDINGS = (*TABLE_ENDINGS, ".txt")


def _table_file(written: str) -> str:
    if PureWindowsPath(written).suffix.lower() not in _TABLE_ENDINGS or "\0" in written:
        raise ValueError(f"should be a table's file, ending in one of {', '.join(_TABLE_ENDINGS)}")
    return written


_TableFile = Annotated[str, AfterValidator(_table_file)]
_Replicates = Annotated[int, Field(ge=1)]
_Amount = Annotated[float, Field(gt=0)]


class LabStepSpec(Spec):
    step: str
    table: _TableFile
    """Its table, relative to the config file."""
    sheet: str | None = None
    """The sheet of a workbook."""
    cells: str | None = None
    """The table's rectangle, such as A1:F18, where a sheet holds several."""
    title: str | None = None
    """Its heading in the paper."""

    @property
    def files(self) -> dict[str, str]:
        """The files that it reads, as they are written, by their keys."""
        return {"table": self.table}

    @property
    def options(self) -> dict[str, Any]:
        """What the config gives of the command's other options."""
        return self.model_dump(exclude={"step", "title", "reference", *self.files}, exclude_defaults=True)


class SingleFactorSpec(LabStepSpec):
    """Single-factor trials, or a comparison of methods."""

    step: Literal["single-factor"]
    factor: Names = ()
    """The column of levels, or one for each trial."""
    response: Names = ()
    """The columns of measurements. Default: all."""
    reference: str | None = None
    """In a comparison of methods: the level against which the others are given in percent."""
    test: Literal["duncan", "tukey", "lsd"] = "duncan"
    alpha: float = Field(0.05, gt=0, lt=1)
    by: Names = ()
    """Columns whose values are each analysed on their own."""
    block: str | None = None
    """The column that says on which day, or from which batch, a replicate was made."""
    average_by: Names = ()
    """Rows that agree in these columns are assays of one extraction."""
    n: _Replicates | None = None
    """How many replicates stand behind each mean and SD."""
    side_by_side: bool = False
    """Whether the response columns are replicates of one response."""
    from_lowest: bool = False
    """Whether the letter a marks the lowest mean."""


class CalibrateSpec(LabStepSpec):
    """A standard curve."""

    step: Literal["calibrate"]
    concentration: str | None = None
    """The column of known concentrations."""
    signal: Names = ()
    """The column of absorbances or areas, or several of repeated readings."""
    samples: _TableFile | None = None
    """A second table, of samples to read off."""
    dilution: _Amount = 1
    volume: _Amount | None = None
    """The extract's volume in mL."""
    mass: _Amount | None = None
    """The mass that was extracted, in g."""
    unit: str | None = None
    """The concentration's unit, if no header says."""
    weight: Literal["none", "1/x", "1/x2"] = "none"
    within: tuple[float, float] | None = None
    """The lowest and the highest concentration of the standards to use."""
    exclude_rows: Annotated[tuple[_Replicates, ...], one_or_more(int)] = ()

    @property
    def files(self) -> dict[str, str]:
        if self.samples:
            return {"table": self.table, "samples": self.samples}
        return {"table": self.table}


class KineticsSpec(LabStepSpec):
    """Yields against time."""

    step: Literal["kinetics"]
    time: str | None = None
    """The column of times."""
    response: Names = ()
    """The columns of yields. Default: all."""
    by: Names = ()
    """The columns of conditions, each with its own curves."""
    models: Names = ()
    """Any of first-order, second-order (or peleg), power-law and two-site. Default: all."""
    cumulative: bool | None = None
    """Whether the yields are sums of successive fractions."""


class DoseResponseSpec(LabStepSpec):
    """IC50 values."""

    step: Literal["dose-response"]
    dose: str | None = None
    """The column of doses."""
    response: Names = ()
    """The columns of percentages. Default: all."""
    sample: Names = ()
    """The columns that tell the samples apart."""
    n: _Replicates | None = None
    """How many replicates stand behind each mean and SD."""


IncludeSpec = Annotated[SingleFactorSpec | CalibrateSpec | KineticsSpec | DoseResponseSpec, Field(discriminator="step")]
