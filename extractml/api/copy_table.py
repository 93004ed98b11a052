"""`copy_table`: moves a study from a workbook to a plain copy of its table."""

import os
from pathlib import Path

from extractml.api.edit_config import edit_config
from extractml.api.view_table import TableView, view_table
from extractml.errors import InputError
from extractml.export.saving import save_tables
from extractml.files import relative_path
from extractml.fitting.study import Study
from extractml.outputs import guarding

_KEYS_OF_THE_OLD_FILE = ("sheet", "cells", "encoding")


def copy_table(config: str | os.PathLike[str], output: str | os.PathLike[str]) -> None:
    """Saves a study's table as a plain CSV file, and makes the config read that. The first file is left as it is.

    Args:
        config: The config's file.
        output: The CSV file to make. It must not exist.

    Raises:
        InputError: If the copy would be understood otherwise, as where a sheet explains its coded levels beside the
            table. Nothing is changed then.
    """
    path = Path(output)
    if path.exists() or path.suffix.lower() != ".csv":
        raise InputError("name a .csv file that does not exist yet.", argument="output")
    study = Study(config)
    original = view_table(study)
    with guarding("copy-table", [path]):
        save_tables({"Runs": original.table}, path)
    try:
        copied = Study(study.config, table=path).changed([f"dataset.{key}=null" for key in _KEYS_OF_THE_OLD_FILE])
        if not _same_runs(original, view_table(copied)):
            raise InputError("A plain copy of this table would be read differently. Type into the table itself.")
        relative = relative_path(path.resolve(), Path(config).parent.resolve())
        edit_config(config, {"dataset.path": relative, **{f"dataset.{key}": None for key in _KEYS_OF_THE_OLD_FILE}})
    except InputError:
        path.unlink()
        raise


def _same_runs(original: TableView, copied: TableView) -> bool:
    if original.dataset is None:  # such as a run sheet with no result yet
        return original.table.shape == copied.table.shape
    return copied.dataset is not None and original.dataset.frame().equals(copied.dataset.frame())
