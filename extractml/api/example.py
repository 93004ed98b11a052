"""`example`: the bundled studies and sample tables."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, nearest
from extractml.files import replacing

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's configs/ and data/ inside the package.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_TABLE = re.compile(r"\.\./data/([\w.-]+)")


@dataclass(frozen=True, kw_only=True)
class Example(Result):
    paths: tuple[Path, ...] = ()  # the files written, the config first


def example(name: str | None = None, output: str | os.PathLike[str] = ".", force: bool = False) -> Example:
    """Lists the examples, or writes one into the folder `output`: a config with its table, or a table alone."""
    configs = {path.stem: path.read_text(encoding="utf-8") for path in sorted((_HOME / "configs").glob("*.yaml"))}
    # The credits' rows are: file | what it holds | source.
    credits = re.findall(
        r"^\| `(.+)\.csv` \| (.+) \| (.+) \|$", (_HOME / "data" / "README.md").read_text(encoding="utf-8"), re.M
    )
    about = {stem: text.partition("\n")[0].removeprefix("# ") for stem, text in configs.items()}
    about |= {stem: f"A table only. {holds}" for stem, holds, _ in credits if stem not in about}
    if name is None:
        return Example(title="Examples", table=pd.DataFrame({"name": about.keys(), "about": about.values()}))
    if name not in about:
        raise InputError(f"There is no example '{name}'. {nearest(name, about)}")
    tables = _TABLE.findall(configs[name]) if name in configs else [f"{name}.csv"]
    files = {f"{name}.yaml": _TABLE.sub(r"\1", configs[name]).encode()} if name in configs else {}
    files |= {table: (_HOME / "data" / table).read_bytes() for table in tables}
    places = {Path(output) / file: content for file, content in files.items()}
    for path, content in places.items():
        if path.exists() and path.read_bytes() != content and not force:
            raise InputError(
                f"{path} exists and differs from the example. Choose another folder with -o, or use --force."
            )
    for path, content in places.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    sources = tuple(f"{stem}.csv: {source}" for stem, _, source in credits if f"{stem}.csv" in tables)
    return Example(title="Written", table=pd.DataFrame({"file": map(str, places)}), notes=sources, paths=tuple(places))
