"""What the lab commands share: a table and a figure for a manuscript."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from extractml.cli.output import explain_result, say, show
from extractml.cli.saving import running_command

if TYPE_CHECKING:
    from extractml.api.lab_result import LabResult

Figure = Annotated[Path | None, Option("--figure", metavar="FILE", help="Draw a .png, .svg or .pdf file.")]


def deliver(
    result: "LabResult",
    only: str | None,
    format: str | None,
    output: Path | None,
    figure: Path | None,
    force: bool,
    quiet: bool,
) -> None:
    """Shows all the tables, or `only` the one that the result holds under that name.

    A Word file is written as a part of a paper instead, unless `only` asks for another table.
    """
    if figure:
        result = replace(result, findings=(*result.findings, *result.save_figure(figure, force)))
    if only:
        result = replace(result, title=only.capitalize(), table=getattr(result, only), details={})
    if output and output.suffix.lower() == ".docx" and only in (None, "manuscript"):
        from extractml.api.lab_paper import lab_word_file
        from extractml.outputs import write

        write(output, lab_word_file(result, *running_command.get()))
        explain_result(result, output, quiet)
    else:
        show(result, format, output, quiet)
    if figure and not quiet:
        say(f"Wrote {figure}")
