"""`example`: the bundled studies and sample tables."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from extractml.api.result import Result
from extractml.config.loading import read_document
from extractml.errors import InputError, nearest
from extractml.outputs import guarding, write

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's configs/ and data/ inside the package.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_TABLE = re.compile(r"\.\./data/([\w.-]+)")
# A row of the credits: file | what it holds | source.
_CREDIT = re.compile(r"^\| `(.+)\.csv` \| (.+) \| (.+) \|$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Example(Result):
    """The result of `example`. `paths` are the files that were written, the config first."""

    paths: tuple[Path, ...] = ()


def example(name: str | None = None, output: str | os.PathLike[str] = ".", force: bool = False) -> Example:
    """Lists the bundled examples, or writes one: a config with its table, or a table alone.

    Args:
        name: The example to write. Leave it out to list them.
        output: The folder to write to.
        force: Replace files that you have edited.

    Returns:
        An `Example`, with the list in `table` or the written files in `paths`.
    """
    configs = {path.stem: path.read_text(encoding="utf-8") for path in sorted((_HOME / "configs").glob("*.yaml"))}
    credits = _CREDIT.findall((_HOME / "data" / "README.md").read_text(encoding="utf-8"))
    about = {stem: text.partition("\n")[0].removeprefix("# ") for stem, text in configs.items()}
    about |= {stem: f"A table only. {holds}" for stem, holds, _ in credits if stem not in about}
    if name is None:
        return Example(title="Examples", table=pd.DataFrame({"name": about.keys(), "about": about.values()}))
    if name not in about:
        raise InputError(f"There is no example '{name}'. {nearest(name, about)}")

    files = {}
    tables = [f"{name}.csv"]
    if name in configs:
        tables = _TABLE.findall(configs[name])
        files[Path(output) / f"{name}.yaml"] = _TABLE.sub(r"\1", configs[name]).encode()
    for table in tables:
        files[Path(output) / table] = (_HOME / "data" / table).read_bytes()
    _write_all(files, force)
    sources = tuple(f"{stem}.csv: {source}" for stem, _, source in credits if f"{stem}.csv" in tables)
    return Example(title="Written", table=pd.DataFrame({"file": map(str, files)}), notes=sources, paths=tuple(files))


def example_model(name: str, label: str) -> dict[str, Any]:
    """The settings of one model of a bundled example, with the example's normalization, for use in another config."""
    config = read_document(_HOME / "configs" / f"{name}.yaml").value
    spec: dict[str, Any] = config["models"][label]
    if "normalization" in config:
        spec.setdefault("normalization", config["normalization"])
    return spec


def _write_all(files: dict[Path, bytes], force: bool) -> None:
    """Writes the files, or none of them if one would replace something else."""
    differing = [path for path, content in files.items() if not path.is_file() or path.read_bytes() != content]
    with guarding("example", differing, force):
        for path, content in files.items():
            write(path, content)
