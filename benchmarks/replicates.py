"""The grapevine config on a real survey, with its replicates kept together and with them split.

Usage: python benchmarks/replicates.py STUDY

STUDY is a folder with data.csv and a meta.json that lists its factors, responses and group_columns.
"""

import json
import sys
import tempfile
from pathlib import Path

from timing import ROOT  # isort: split

import pandas as pd

import extractml

CONFIG = ROOT / "configs" / "grapevine-ann-ga.yaml"


def held_out_r2(data_path: Path, meta: dict, group: list[str] | str) -> pd.DataFrame:
    """Each model's held-out R² for each response, with `group` as the config's `dataset.group`."""
    factors = {factor["name"]: {"type": factor.get("type", "numeric")} for factor in meta["factors"]}
    table = pd.read_csv(data_path)
    incomplete = table[list(factors)].isna().any(axis=1)
    excluded_rows = (table.index[incomplete] + 1).tolist()
    changes = {
        "dataset": {"path": str(data_path), "group": group, "exclude_rows": excluded_rows},
        "factors": factors,
        "responses": [response["name"] for response in meta["responses"]],
    }
    overrides = [f"{key}={json.dumps(value)}" for key, value in changes.items()]
    with tempfile.TemporaryDirectory() as runs_dir:
        compared = extractml.compare(CONFIG, overrides=overrides, runs_dir=runs_dir)
    return compared.table.pivot(index="response", columns="model", values="r2")


def main() -> None:
    study = Path(sys.argv[1]).resolve()
    meta = json.loads((study / "meta.json").read_text(encoding="utf-8"))
    scores = {
        "grouped": held_out_r2(study / "data.csv", meta, meta["group_columns"]),
        "split": held_out_r2(study / "data.csv", meta, "none"),
    }
    table = pd.concat(scores, axis=1)
    table.loc["median"] = table.median()
    print("Held-out R²")
    print(table.rename_axis(index=None).round(2).to_string())


if __name__ == "__main__":
    main()
