from pathlib import Path

import pytest

from extractml.config.study import Config
from extractml.tables.sheet import read_sheet
from extractml.tables.study.reading import read_study


@pytest.fixture
def files():
    return Path(__file__).with_name("files")


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def column(write):
    """Reads cells as the one column of interest in a tab-separated file."""

    def read(*cells, header="v", beside="1"):
        text = f"other\t{header}\n" + "".join(f"{beside}\t{cell}\n" for cell in cells)
        return read_sheet(write(text), [header]).numbers(header)

    return read


@pytest.fixture
def study(write):
    """Gives the config and the dataset for a table's text or path."""

    def read(table, factors=("x",), responses=("y",), **dataset):
        path = write(table, "study.csv") if isinstance(table, str) else table
        factors, responses = (names if isinstance(names, dict) else list(names) for names in (factors, responses))
        config = Config(dataset={"path": str(path), **dataset}, factors=factors, responses=responses)
        return config, read_study(config)

    return read
