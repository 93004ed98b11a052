"""Puts our columns beside the user's."""

import pandas as pd

from extractml.arrays import Columns
from extractml.text import unused_name


def join_columns(theirs: pd.DataFrame, before: Columns | None = None, after: Columns | None = None) -> pd.DataFrame:
    """Adds columns of ours on either side of the user's table.

    The user's columns keep their names. One of ours that has the same name gains an underscore.
    """
    return pd.concat([_named_apart(before or {}, theirs), theirs, _named_apart(after or {}, theirs)], axis=1)


def _named_apart(ours: Columns, theirs: pd.DataFrame) -> pd.DataFrame:
    renamed = {unused_name(name, theirs.columns): values for name, values in ours.items()}
    return pd.DataFrame(renamed, index=theirs.index)
