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

study = Path(sys.argv[1]).resolve()
meta, table = json.loads((study / "meta.json").read_text(encoding="utf-8")), pd.read_csv(study / "data.csv")
factors = {factor["name"]: {"type": factor.get("type", "numeric")} for factor in meta["factors"]}
incomplete = (table.index[table[list(factors)].isna().any(axis=1)] + 1).tolist()
scores = {}
for name, group in (("grouped", meta["group_columns"]), ("split", "none")):
    changes = {
        "dataset": {"path": str(study / "data.csv"), "group": group, "exclude_rows": incomplete},
        "factors": factors,
        "responses": [response["name"] for response in meta["responses"]],
    }
    with tempfile.TemporaryDirectory() as runs:
        overrides = [f"{key}={json.dumps(value)}" for key, value in changes.items()]
        compared = extractml.compare(ROOT / "configs" / "grapevine-ann-ga.yaml", overrides=overrides, runs_dir=runs)
    scores[name] = compared.table.pivot(index="response", columns="model", values="r2")
held_out = pd.concat(scores, axis=1)
print("Held-out R²", pd.concat([held_out, held_out.median().to_frame("median").T]).round(2).to_string(), sep="\n")
