"""What is said of a table with the gaps and slips of a real bench sheet."""

import numpy as np
import pytest

from tests.reporting.test_prose import composite, paper_of, peak, run_of

QUICK = {"rsm": {"family": "rsm"}}
ASSAYS = ["Rep 1", "Rep 2", "Rep 3"]


@pytest.mark.parametrize(("missing", "how_many"), [(0, "three"), (1, "up to three"), (3, "three")])
def test_the_methods_claim_no_assay_that_is_missing(tmp_path, missing, how_many):
    table = composite(dict.fromkeys(ASSAYS, peak))
    table.loc[4, ASSAYS[:missing]] = np.nan
    run = run_of(table, 3, tmp_path, models=QUICK, responses={"Yield": {"column": ASSAYS}})
    assert f"is the mean of {how_many} determinations" in paper_of(run).methods
    notes = [finding.message for finding in run.findings if finding.code == "missing-assays"]
    assert ["row 5." in note for note in notes] == [True] * (missing == 1)


def test_the_methods_name_a_run_that_is_off_the_design(tmp_path):
    table = composite({"Yield": peak})
    assert "departed" not in paper_of(run_of(table, 3, tmp_path, models=QUICK)).methods
    table.loc[8, "Heat (°C)"] = 40
    methods = paper_of(run_of(table, 3, tmp_path, models=QUICK)).methods
    assert "Run 9 departed from the design, with heat at 40 °C instead of 50 °C." in methods
