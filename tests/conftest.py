import io
import json
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from extractml.cli.main import main
from extractml.pandas_versions import EXACT_FLOATS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")
threadpool_limits(1)


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), **EXACT_FLOATS)


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """Keeps the checksums of one test's outputs from the user's, and from those of other tests."""
    monkeypatch.setenv("EXTRACTML_STATE", str(tmp_path_factory.getbasetemp() / "state" / uuid.uuid4().hex))


@pytest.fixture
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Writes a table and its config into the working folder. Columns before `y` or the `responses` are factors."""
    monkeypatch.chdir(tmp_path)

    def write(table, file="study", **config):
        table = pd.DataFrame(table)
        table.to_csv(tmp_path / f"{file}.csv", index=False)
        config = {"responses": ["y"], "models": {"rsm": {"family": "rsm"}}} | config
        config.setdefault("factors", list(table.columns[: list(table).index(next(iter(config["responses"])))]))
        config["dataset"] = {"path": f"{file}.csv"} | config.get("dataset", {})
        (tmp_path / f"{file}.yaml").write_text(json.dumps(config, indent=1, ensure_ascii=False), encoding="utf-8")
        return tmp_path / f"{file}.yaml"

    return write


@pytest.fixture
def pomelo(root):
    return pd.read_csv(root / "data" / "pomelo-peel.csv").set_axis(list("abcdy"), axis=1)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder, as if in a pipe."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["extractml", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code or 0, *capsys.readouterr())

    return run
