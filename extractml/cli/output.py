"""Results go to standard output; notes, findings and errors to standard error."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from extractml.api.result import Result
    from extractml.findings import Finding


def show(result: "Result", format: str | None, output: Path | None, quiet: bool) -> None:
    if output:
        from extractml.export.saving import save_tables

        save_tables(result.tables, output)
    elif (format := format or default_format()) == "table":
        from extractml.cli.terminal import print_table

        for title, table in result.tables.items():
            print_table(title, table)
    else:
        from extractml.export.text_formats import TEXT_FORMATS

        sys.stdout.write(TEXT_FORMATS[format](result.table))
    if not quiet:
        sys.stdout.flush()
        for note in [*result.notes, *([f"Wrote {output}"] if output else [])]:
            say(note)
        say_findings(result.findings)


def default_format() -> str:
    return "table" if sys.stdout.isatty() else "csv"


def say_findings(findings: Iterable["Finding"]) -> None:
    for finding in findings:
        say(f"{finding} [{finding.code}]", "note: ", "yellow")


def say(message: str, prefix: str = "", colour: str = "") -> None:
    message = printable(message)
    if not sys.stderr.isatty():
        print(prefix + message, file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text

    Console(stderr=True).print(Text.assemble((prefix, colour), message))


def printable(text: str) -> str:
    """Control characters in users' text would be commands to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
