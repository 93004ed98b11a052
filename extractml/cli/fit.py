"""The command `fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import extractml
from extractml.cli import options
from extractml.cli.output import BAD_INPUT, complain, default_format, say, say_findings, show
from extractml.cli.shared import on_study
from extractml.errors import InputError


@on_study
def fit(
    configs: Annotated[list[Path], typer.Argument(metavar="CONFIG...", help="Config files.", show_default=False)],
    format: options.Format = None,
    output: options.Output = None,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Validate and fit every model for every response, and write one run per config."""
    from extractml.results.relevant_findings import best_models_first  # pandas would slow down `--help`

    on_terminal = (format or default_format()) == "table"

    def tell(outcome: Any) -> None:
        """Prints a config's run or error as soon as it is known."""
        if isinstance(outcome, InputError):
            complain(outcome)
            return
        if on_terminal and not quiet:
            show(extractml.compare(outcome), "table", None, quiet=True)
        if on_terminal or not format:
            print(outcome.path, flush=True)
        if not quiet:
            if len(configs) > 1 and outcome.findings:
                say(f"{outcome.name}:")
            say_findings(best_models_first(outcome, outcome.findings))

    fitted = extractml.fit(configs, each=tell, **study)
    if output or (format and not on_terminal):
        show(fitted, format, output, quiet=True)
    if fitted.errors:
        if fitted.runs or len(fitted.errors) > 1:
            say(f"{len(fitted.errors)} of {len(fitted.errors) + len(fitted.runs)} configs could not be fitted.")
        raise typer.Exit(BAD_INPUT)
