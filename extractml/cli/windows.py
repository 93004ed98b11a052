"""What the command line has to do itself on Windows."""

import errno
import glob
import os
import sys


def expanded(arguments: list[str]) -> list[str]:
    """Expands `~`, `*` and `?`, which Windows' shells leave to the program.

    Typer would also take brackets for a pattern, and read `runs 1.csv` for `runs [1].csv`.
    """
    result = []
    for argument in arguments:
        if argument.startswith(("~/", "~\\")):
            argument = os.path.expanduser(argument)  # noqa: PTH111
        matches = []
        if "*" in argument or "?" in argument:  # no file's name can hold these
            matches = sorted(glob.glob(argument.replace("[", "[[]"), recursive=True))  # noqa: PTH207
        result.extend(matches or [argument])
    return result


def is_closed_pipe(error: Exception) -> bool:
    """Tells whether the reader of our output has gone, which Windows reports as an invalid argument."""
    if sys.platform != "win32" or not isinstance(error, OSError):
        return False
    return error.errno == errno.EINVAL and error.filename is None and not sys.stdout.isatty()
