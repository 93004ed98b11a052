"""Puts our columns beside the user's."""

import pandas as pd

from extractml.arrays import Columns


def join_columns(theirs: pd.DataFrame, before: Columns | None = None, after: Columns | None = None) -> pd.DataFrame:
    """Their columns keep their names; one of ours that has the same name gains an underscore."""
    parts = []
    for ours in (before or {}, after or {}):
        renamed = {}
        for name, values in ours.items():
            while name in theirs.columns:
                name += "_"
            renamed[name] = values
        parts.append(pd.DataFrame(renamed, index=theirs.index))
    return pd.concat([parts[0], theirs, parts[1]], axis=1)
