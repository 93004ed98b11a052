"""Ranks the models of several runs, together only where their errors can be paired."""

import pandas as pd

from extractml.findings import Finding
from extractml.results.comparison import pairing_digests, ranked
from extractml.storage.run import Run

_Groups = dict[tuple[str, str], list[Run]]  # by the hashes of their data and of their folds


def rank_runs(runs: list[Run]) -> tuple[pd.DataFrame, list[Finding]]:
    """The ranked models of each response, and a finding for each response whose runs are ranked apart."""
    responses = dict.fromkeys(response for run in runs for response in run.validation)
    parts = []
    findings = []
    for response in responses:
        groups = _comparable(runs, response)
        parts += [ranked(group, response) for group in groups.values()]
        if len(groups) > 1:
            findings.append(_ranked_apart(groups, response))
    return pd.concat(parts, ignore_index=True).astype({"rank": "Int64"}), findings


def _comparable(runs: list[Run], response: str) -> _Groups:
    """The runs that have the response, in groups with the same data and folds."""
    if len(runs) == 1:  # which saves reading its predictions
        return {("", ""): runs}
    groups: _Groups = {}
    for run in runs:
        if response in run.validation:
            groups.setdefault(pairing_digests(run, response), []).append(run)
    return groups


def _ranked_apart(groups: _Groups, response: str) -> Finding:
    names = [", ".join(run.path.name for run in group) for group in groups.values()]
    consequence = f"so their errors are not comparable, and they are ranked apart: {' | '.join(names)}."
    if len({data for data, _ in groups}) > 1:
        return Finding("different-data", f"The runs' data differ, {consequence}", response)
    return Finding("different-folds", f"The runs' folds differ, {consequence}", response)
