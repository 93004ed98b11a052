import pytest

from extractml import InputError
from extractml.app.folder import StudyFolder
from extractml.app.opened import open_in


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.csv").write_text("a,y\n1,2\n")
    (tmp_path / "studies").mkdir()
    return StudyFolder((tmp_path / "studies").resolve())


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this user may not make links")
    if not path.is_symlink():
        pytest.skip("this system has no links")


@pytest.mark.parametrize("name", ["../secret.csv", "a/../../secret.csv", "../studies-2/a.csv", "{outside}"])
def test_a_name_cannot_lead_out(folder, name):
    with pytest.raises(InputError, match="outside"):
        folder.inside(name.format(outside=folder.root.parent / "secret.csv"))


def test_a_link_cannot_lead_out_and_is_not_listed_or_written_through(folder):
    link(folder.root / "runs.csv", folder.root.parent / "secret.csv")
    link(folder.root / "new.csv", folder.root.parent / "absent.csv")
    with pytest.raises(InputError, match="outside"):
        folder.inside("runs.csv")
    assert folder.tables([".csv"]) == []
    assert folder.unused("new", ".csv").name == "new-2.csv"


def test_a_link_deep_in_the_runs_is_found_even_behind_another(folder):
    (folder.root / "runs").mkdir()
    (folder.root / "kept" / "optimize").mkdir(parents=True)
    link(folder.root / "runs" / "a", folder.root / "kept")
    link(folder.root / "kept" / "back", folder.root / "runs")
    assert folder.sealed("runs") == folder.root / "runs"
    link(folder.root / "kept" / "optimize" / "out", folder.root.parent)
    with pytest.raises(InputError, match="outside"):
        folder.sealed("runs")


@pytest.mark.parametrize(
    "keys",
    [
        "dataset: ../secret.csv",
        "dataset: ..\\secret.csv",
        "dataset: ~/secret.csv",
        "dataset: '-'",
        "dataset: a.csv\nreport: {include: [{step: kinetics, table: ../secret.csv}]}",
        "dataset: a.csv\nreport: {include: [{step: kinetics, table: ~/secret.csv}]}",
    ],
)
def test_a_config_cannot_name_a_file_outside(folder, keys):
    (folder.root / "study.yaml").write_text(f"{keys}\nfactors: [a]\nresponses: [y]\n")
    with pytest.raises(InputError, match=r"outside|no table file"):
        open_in(folder, "study.yaml")


def test_a_config_may_name_a_table_in_another_part_of_the_folder(folder):
    (folder.root / "configs").mkdir()
    (folder.root / "configs" / "a.yaml").write_text("dataset: ../data/a.csv\nfactors: [a]\nresponses: [y]\n")
    assert folder.studies() == ["configs/a.yaml"]
    assert open_in(folder, "configs/a.yaml").table_path == folder.root / "data" / "a.csv"
