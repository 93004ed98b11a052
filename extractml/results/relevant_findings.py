"""Which of a run's findings bear on an answer, and in what order."""

from collections.abc import Collection, Iterable

from extractml.config.models.families import family_of
from extractml.findings import Finding
from extractml.findings.digest import severity_of
from extractml.findings.meaning import Severity
from extractml.results.model_choice import best_models
from extractml.storage.run import Run
from extractml.validation import verdicts


def relevant_findings(run: Run, pairs: Collection[tuple[str, str]]) -> tuple[Finding, ...]:
    """Picks the findings that bear on an answer from some of a run's models.

    Args:
        run: The finished run.
        pairs: The models, each as a response and a label.

    Returns:
        The findings on the data and on these models, the most serious first. Where the model is the mean, they
        include why the others are of no use.
    """
    findings = list(run.findings_on(pairs))
    by_the_mean = {response for response, label in pairs if family_of(run.config.models[label]).is_baseline}
    for finding in run.findings:
        if finding.response in by_the_mean and finding.code in verdicts.USELESS:
            findings.append(finding)
    return tuple(sorted(dict.fromkeys(findings), key=severity_of))


def comparison_findings(run: Run) -> list[Finding]:
    """The findings on how well a run's models predict, and the serious ones on its data."""
    findings = []
    for finding in run.findings:
        on_data = finding.model is None and severity_of(finding) == Severity.SERIOUS
        if on_data or finding.code in verdicts.FINDINGS:
            findings.append(finding)
    return best_models_first(run, findings)


def best_models_first(run: Run, findings: Iterable[Finding]) -> list[Finding]:
    """Puts the findings on the data and on the best models before those on their rivals."""
    leading = set(run.findings_on(best_models(run)))
    return sorted(findings, key=lambda finding: finding not in leading)
