"""`runs`: lists the stored runs."""

import os
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.storage.run import Run


def runs(runs_dir: str | os.PathLike[str] = "runs") -> Result:
    """Lists the stored runs, oldest first.

    Args:
        runs_dir: Where runs are kept.

    Returns:
        A `Result` whose `table` has a row for each run. A run that cannot be opened is among its `findings`.
    """
    rows = []
    findings = []
    folders = [path for path in Path(runs_dir).glob("[!.]*") if path.is_dir()]
    for folder in sorted(folders):
        try:
            run = Run.open(folder)
            run.check_all()
        except (InputError, OSError) as error:
            findings.append(Finding("damaged-run", str(error)))
            continue
        responses = run.fitted_responses
        labels = dict.fromkeys(label for response in responses for label in run.labels(response))
        rows.append((str(folder), run.name, run.created, run.row_count, ", ".join(responses), ", ".join(labels)))
    table = pd.DataFrame(rows, columns=["run", "name", "created", "rows", "responses", "models"])
    table = table.sort_values("created", kind="stable", ignore_index=True)
    return Result(title="Runs", table=table, findings=tuple(findings))
