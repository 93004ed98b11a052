"""The files that a config names are found, and no output replaces them. All data here are simulated."""

from pathlib import Path

import pytest

import extractml
from tests.helpers import face_centred, noise

TABLE = face_centred(70 + noise(11))
COLUMNS = {"factors": ["a", "b"], "responses": ["y"]}


def test_a_table_whose_name_begins_with_a_tilde_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv(tmp_path / "~runs.csv", index=False)
    for named in (extractml.Study({"dataset": "~runs.csv", **COLUMNS}), extractml.Study(COLUMNS, table="~runs.csv")):
        assert named.read_dataset().y[:, 0] == pytest.approx(TABLE["y"])


@pytest.mark.parametrize("given_as", [str, extractml.Study])
def test_not_even_force_replaces_an_included_table(study, given_as):
    config = study(TABLE)
    measured = "time,yield\n5,1.2\n10,2.0\n20,2.9\n40,3.4\n"
    Path("course.csv").write_text(measured)
    extractml.edit_config(config, {"report.include": [{"step": "kinetics", "table": "course.csv"}]})
    with pytest.raises(extractml.InputError, match="would be lost"):
        extractml.plot(given_as(config), "predicted", "course.csv", force=True, jobs=1)
    assert Path("course.csv").read_text() == measured
