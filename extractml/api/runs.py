"""`runs`: lists the stored runs."""

import os
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.storage.run import Run


def runs(runs_dir: str | os.PathLike[str] = "runs") -> Result:
    """The finished runs, oldest first. One that cannot be opened becomes a finding."""
    rows, findings = [], []
    for path in sorted(path for path in Path(runs_dir).glob("[!.]*") if path.is_dir()):
        try:
            manifest = Run.open(path).manifest
        except InputError as error:
            findings.append(Finding("damaged-run", str(error)))
            continue
        labels = dict.fromkeys(label for models in manifest["models"].values() for label in models)
        listed = ", ".join(manifest["models"]), ", ".join(labels)
        rows.append((str(path), manifest["name"], manifest["created"], manifest["rows"], *listed))
    table = pd.DataFrame(rows, columns=["run", "name", "created", "rows", "responses", "models"])
    return Result(
        title="Runs", table=table.sort_values("created", kind="stable", ignore_index=True), findings=tuple(findings)
    )
