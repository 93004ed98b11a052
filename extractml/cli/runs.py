"""The command `runs`."""

import extractml
from extractml.cli import options
from extractml.cli.output import show


def runs(
    runs_dir: options.RunsDir = options.RUNS_DIR,
    format: options.Format = None,
    output: options.Output = None,
    quiet: options.Quiet = False,
) -> None:
    """List the stored runs."""
    show(extractml.runs(runs_dir), format, output, quiet)
