"""`edit_config`: changes a config file, and keeps its comments."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from extractml.config.editing import edited
from extractml.config.loading import parse_config, read_document
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.files import replacing


def edit_config(config: str | os.PathLike[str], changes: Mapping[str | tuple[str, ...], Any]) -> Config:
    """Changes some keys of a config file, as it is on disk now. Its comments and its other keys stay.

    The file is replaced whole, and only by a sound config.

    Args:
        config: The config's file.
        changes: The new value of each key, or None to remove it. A key has dots, as in `factors.time.unit`, or is a
            tuple of its parts, where a name holds a dot itself.

    Returns:
        The changed config.

    Raises:
        InputError: If the changed config would be faulty. Nothing is written then.
    """
    path = Path(config)
    read_document(path)  # which refuses what is no config, or far too long for one
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: save the config as UTF-8 (Save As, Encoding).") from None
    by_keys = {tuple(key.split(".")) if isinstance(key, str) else key: value for key, value in changes.items()}
    changed = edited(text.replace("\r\n", "\n"), by_keys, str(path))
    if "\r\n" in text:
        changed = changed.replace("\n", "\r\n")
    result = parse_config(changed, str(path))
    with replacing(path.resolve()) as scratch:
        scratch.write_bytes(changed.encode())
        shutil.copymode(path, scratch)
    return result
