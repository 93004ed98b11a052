"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Study = Annotated[Path, Argument(metavar="STUDY", help="A config file, or a run directory.", show_default=False)]
Table = Annotated[str, Argument(metavar="TABLE", help="A table file, or - for standard input.", show_default=False)]
Sheet = Annotated[str | None, Option("--sheet", help="The sheet of a workbook.")]
Cells = Annotated[
    str | None, Option("--cells", metavar="A1:F18", help="The cells of one table, where a sheet holds several.")
]
Model = Annotated[str | None, Option("--model", "-m", help="A model's label, best or all.")]
RunsDir = Annotated[Path, Option("--runs-dir", help="Where runs are kept.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a config key, as in validation.scheme=kfold.")
]
Seed = Annotated[int | None, Option("--seed", min=0, help="Replaces the config's seed.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="Cores to use. Default: all.")]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Fit on this Dask cluster.")]
Format = Annotated[
    Literal["table", "csv", "json", "markdown", "latex"] | None,
    Option("--format", help="Default: table on a terminal, csv in a pipe."),
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write a .csv, .xlsx, .docx, .json, .md or .tex file.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="No progress, notes or findings.")]
AllFindings = Annotated[
    bool, Option("--all-findings", help="Give every finding in full, not only the few that matter most.")
]
Force = Annotated[bool, Option("--force", help="Replace a file that is not an unedited, earlier result.")]

RUNS_DIR = Path("runs")
