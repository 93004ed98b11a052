"""Results go to standard output; notes, findings and errors to standard error."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from extractml.cli.argument_names import with_option_names
from extractml.errors import InputError, SystemFault
from extractml.stages import stage
from extractml.text import printable

if TYPE_CHECKING:
    from extractml.api.result import Result
    from extractml.findings import Finding

# Exit statuses.
MACHINE_FAULT = 1
BAD_INPUT = 2

_in_brief = ContextVar("findings in brief", default=False)

_MENDS = {
    errno.ENOSPC: "The disk is full. Free some space and run the command again.",
    errno.EACCES: "Close the file if it is open in Word or Excel, or choose a folder that you may write to.",
    errno.EROFS: "Choose a folder that you may write to.",
}


def show(result: "Result", format: str | None, output: Path | None, quiet: bool) -> None:
    """Saves or prints a result's tables, and then says its notes and findings."""
    format = format or default_format()
    if output:
        from extractml.export.saving import save_tables

        with stage("Saving"):
            save_tables(result.tables, output)
    elif format == "table":
        from extractml.cli.terminal import print_table

        for title, table in result.shown.items():
            print_table(title, table)
    else:
        from extractml.export.text_formats import TEXT_FORMATS

        sys.stdout.write(TEXT_FORMATS[format](result.table))
    explain_result(result, output, quiet)


def explain_result(result: "Result", output: Path | None, quiet: bool) -> None:
    """Says a result's notes, the file that it went to, and its findings."""
    sys.stdout.flush()
    if quiet:
        return
    for note in result.notes:
        say(note)
    if output:
        say(f"Wrote {output}")
    say_findings(result.findings)


def default_format() -> str:
    """A table for a person, and CSV for a pipe."""
    if sys.stdout.isatty():
        return "table"
    return "csv"


@contextmanager
def findings_in_brief(brief: bool) -> Iterator[None]:
    """While it lasts, only the few findings that matter most are said, if `brief`."""
    token = _in_brief.set(brief)
    try:
        yield
    finally:
        _in_brief.reset(token)


def say_findings(findings: Iterable["Finding"]) -> None:
    """Says the findings; what several models have in common, only once."""
    if _in_brief.get():
        _say_digest(findings)
        return
    models: dict[Finding, list[str]] = {}
    for finding in findings:
        models.setdefault(replace(finding, model=None), []).append(finding.model or "")
    for finding, labels in models.items():
        _say_finding(replace(finding, model=" and ".join(dict.fromkeys(labels))))


def _say_digest(findings: Iterable["Finding"]) -> None:
    """Says the findings that matter most, and how to see the others."""
    from extractml.findings.digest import Digest

    digest = Digest.of(findings)
    for finding in digest.told:
        _say_finding(finding)
    if digest.folded:
        codes = " ".join(dict.fromkeys(f"[{finding.code}]" for finding in digest.folded))
        say(f"{len(digest.folded)} more: {codes}. Add --all-findings to see each in full.")
    elif digest.shortened:
        say("Add --all-findings to see each in full.")


def _say_finding(finding: "Finding") -> None:
    say(f"{finding} [{finding.code}]", "note: ", "yellow")


def complain(error: InputError | SystemFault | OSError) -> int:
    """Says what went wrong, a line for each fault, and gives the exit status."""
    message = str(error)
    if isinstance(error, OSError):
        message = f"{error.strerror or error}. {_MENDS.get(error.errno or 0, '')}".strip()
        if error.filename:
            message = f"{error.filename}: {message}"
    lines = [message]
    if isinstance(error, InputError) and len(error.faults) > 1:
        lines = message.split("\n")
    for line in lines:
        say(line, "error: ", "bold red")
    if isinstance(error, InputError):
        return BAD_INPUT
    return MACHINE_FAULT


def say(message: str, prefix: str = "", colour: str = "") -> None:
    """Writes to standard error, naming options where the message names Python arguments."""
    message = printable(with_option_names(message))
    if not sys.stderr.isatty():
        print(prefix + message, file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text

    Console(stderr=True).print(Text.assemble((prefix, colour), message))
