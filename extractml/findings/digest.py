"""Cuts many findings down to the few lines that a person will read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from extractml.findings import Finding
from extractml.findings.catalogue import CATALOGUE
from extractml.findings.meaning import Severity

# About what is read before the rest is skipped. Serious findings are told however many they are.
_MOST_LINES = 5
# Serious findings that say the same of any model, whatever their figures. Other serious ones each name their own facts.
_SAME_BUT_FOR_FIGURES = ("not-better-than-mean", "barely-better-than-mean")


@dataclass(frozen=True)
class Digest:
    """The findings to tell, each standing for all that are like it, and those that are left out."""

    told: tuple[Finding, ...]
    folded: tuple[Finding, ...]
    shortened: bool  # whether anything is folded, or has lost its own figures by being merged

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Digest":
        """Merges what repeats, and keeps the most serious. Among equals, the order in which they came decides."""
        alike = _alike(sorted(dict.fromkeys(findings), key=severity_of))
        serious_count = sum(severity_of(group[0]) == Severity.SERIOUS for group in alike)
        count = max(serious_count, _MOST_LINES)
        folded = tuple(finding for group in alike[count:] for finding in group)
        lost_figures = any(finding.message != group[0].message for group in alike for finding in group)
        return cls(tuple(map(_merged, alike[:count])), folded, bool(folded) or lost_figures)


def severity_of(finding: Finding) -> Severity:
    """How much a finding bears on the answer. A stored run may hold a code that the catalogue no longer has."""
    if finding.code in CATALOGUE:
        return CATALOGUE[finding.code].severity
    return Severity.CHECK


def _alike(findings: list[Finding]) -> list[list[Finding]]:
    """Groups the findings that one line can tell. Two about one subject differ in more than their figures."""
    groups: list[list[Finding]] = []
    for finding in findings:
        for group in groups:
            if _says_the_same(finding, group):
                group.append(finding)
                break
        else:
            groups.append([finding])
    return groups


def _says_the_same(finding: Finding, group: list[Finding]) -> bool:
    if finding.code != group[0].code:
        return False
    if finding.message == group[0].message:
        return True
    if any((finding.response, finding.model) == (other.response, other.model) for other in group):
        return False
    return severity_of(finding) != Severity.SERIOUS or finding.code in _SAME_BUT_FOR_FIGURES


def _merged(group: list[Finding]) -> Finding:
    """The first finding, which also names the subjects of the others."""
    first, *others = group
    if not others:
        return first
    if all(replace(other, model=first.model) == first for other in others):
        return replace(first, model=" and ".join(finding.model for finding in group if finding.model))
    models_of: dict[str, list[str]] = {}
    for other in others:
        models = models_of.setdefault(other.response or "", [])
        if other.model:
            models.append(other.model)
    subjects = "; ".join(_subject(response, models) for response, models in models_of.items())
    opening = "Likewise, with other details,"
    if all(other.message == first.message for other in others):
        opening = "Likewise"
    return replace(first, message=f"{first.message} {opening} for {subjects or 'the study'}.")


def _subject(response: str, models: list[str]) -> str:
    labels = ", ".join(models)
    if response and labels:
        return f"{response} ({labels})"
    return response or labels
