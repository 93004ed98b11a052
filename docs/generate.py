"""Writes the pages of the manual that are made from the source. Run `python docs/generate.py` after a change."""

from pathlib import Path

from extractml.findings.catalogue import TOPICS
from extractml.findings.meaning import Severity

FINDINGS_INTRODUCTION = """\
# Findings

A finding is something that a statistician would point out. Each is printed with its code in brackets, such as
`[lack-of-fit]`: look the code up here. Those in **bold** can change your answer, so deal with them first.
"""


def findings_page() -> str:
    """Every finding's meaning and advice, a table per topic."""
    lines = [FINDINGS_INTRODUCTION]
    for title, meanings in TOPICS.items():
        lines += [f"## {title}", "", "| code | what it means | what to do |", "|---|---|---|"]
        for meaning in meanings:
            code = f"`{meaning.code}`"
            if meaning.severity is Severity.SERIOUS:
                code = f"**{code}**"
            lines.append(f"| {code} | {meaning.means} | {meaning.advice} |")
        lines.append("")
    return "\n".join(lines)


PAGES = {"findings.md": findings_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8", newline="\n")
