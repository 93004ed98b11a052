"""The command line's entry point, and the one place where errors become exit statuses."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from extractml.cli import windows
from extractml.cli.output import MACHINE_FAULT, complain
from extractml.cli.program import program_name
from extractml.cli.saving import guarded
from extractml.cli.spinner import with_spinner
from extractml.errors import InputError, SystemFault
from extractml.version import __version__

COMMANDS = {
    "From a table to an answer": ["init", "report", "plot", "example", "app"],
    "Step by step": ["fit", "compare", "anova", "explain", "optimize", "predict", "confirm", "suggest"],
    "Before the model": ["design", "single_factor", "calibrate", "kinetics", "dose_response"],
    "Housekeeping": ["runs", "confirmations", "schema"],
}

_INTERRUPTED = 130  # what typer makes of Ctrl-C

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for panel, names in COMMANDS.items():
    for name in names:
        command = getattr(import_module(f"extractml.cli.{name}"), name)
        app.command(rich_help_panel=panel)(with_spinner(guarded(command)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"extractml {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Design, model and optimize the extraction of natural products.

    To start, give the command `example pomelo-peel -o demo`, and then `report demo/pomelo-peel.yaml`.
    """


def main() -> None:
    """Runs the command in `sys.argv`."""
    # Set before BLAS loads, this also saves starting its threads.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # Searching the libraries for cycles as they load, and again at exit, would take a fifth of a small job.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        arguments = windows.expanded(arguments)
    try:
        app(arguments, prog_name=program_name())
    except SystemExit as stop:
        if stop.code != _INTERRUPTED:
            raise
        interrupted = SystemFault("Interrupted. Run the same command again to go on from the fits that had finished.")
        sys.exit(complain(interrupted))
    except (InputError, SystemFault, OSError) as error:
        if windows.is_closed_pipe(error):
            # Or Python would complain as it flushes the output at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(MACHINE_FAULT)
        sys.exit(complain(error))
