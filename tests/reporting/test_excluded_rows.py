"""The methods own up to every excluded run, and call nothing else a run."""

import pytest

from tests.reporting.test_prose import composite, paper_of, peak, run_of


@pytest.mark.parametrize("label", ["Average", None])
@pytest.mark.parametrize(("runs", "sentences"), [([], []), ([3], ["Run 3 was excluded"])])
def test_a_row_of_averages_is_no_excluded_run(label, runs, sentences, tmp_path):
    table = composite({"Yield": peak}).astype(object)
    table.loc[len(table)] = [label, None, None, table["Yield"].mean()]
    dataset = {"path": "runs.csv", "exclude_rows": [*runs, len(table)]}
    run = run_of(table, 3, tmp_path, dataset=dataset, models={"rsm": {"family": "rsm"}})
    assert [sentence for sentence in paper_of(run).methods.split(". ") if "excluded" in sentence] == sentences
