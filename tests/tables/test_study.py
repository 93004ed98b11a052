import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from extractml.config.dataset import FactorSpec
from extractml.errors import InputError

CATEGORICAL = {"type": "categorical"}


def codes(dataset):
    return [finding.code for finding in dataset.findings]


def test_missing_responses_and_pending_runs(study):
    _, dataset = study("run,x,y,z\n1,1,5,6\n2,2,,7\n3,3,,\n4,,,\n5,4,8,9\n", responses=["y", "z"])
    assert (dataset.data("y").rows.tolist(), dataset.data("z").rows.tolist()) == ([1, 5], [1, 2, 5])
    assert dataset.pending.tolist() == [[3]]
    assert [(found.code, found.response) for found in dataset.findings] == [
        ("missing-values", "y"),
        ("pending-runs", None),
    ]


def test_every_row_without_a_factor_value_is_named(study):
    text = "x,y\n1,1\n,2\n3,3\nNA,4\n"
    with pytest.raises(InputError, match=r"'x' has no value in rows 2, 4.*exclude_rows: \[2, 4\]"):
        study(text)
    assert study(text, exclude_rows=[2, 4])[1].rows.tolist() == [1, 3]


def test_an_excluded_row_may_hold_anything(study):
    assert study("x,y\n1,1\n6O,N.D.\n3,3\nMean,2\n", exclude_rows=[2, 4])[1].y.tolist() == [[1], [3]]


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        ("x,y\n1,1\n2,2\n", {"exclude_rows": [3]}, "rows 1 to 2"),
        ("x,y\n1,\n2,\n", {}, "no finished run"),
        ("x,y\n1,1\n1,2\n2,\n", {}, "is constant"),
        ("x,y\nwater,1\noil,2\n", {}, "type: categorical"),
        ("x,y\n1,1\n2,1e200\n", {}, "past the limit"),
        ("x,y\n1,1\n2,2\n", {"responses": {"y": {"column": "x"}}}, "both read the column"),
        ("run,x,y\n1,1,1\n1,2,2\n", {"average_by": "run"}, "differs from row 1"),
        ("day,x,y\n1,1,1\n,2,2\n", {"block": "day"}, "row 2, column 'day' has no value"),
        ("x,y\na,1\nc,2\n", {"factors": {"x": CATEGORICAL | {"levels": ["a", "b"]}}}, "level 'c'"),
        ("x,y\n1,1\n2,2\n3,3\n", {"factors": {"x": {"low": 60, "high": 90}}}, "factors.x.coded"),
        ("x,y\n-1,1\n1,2\n72,3\n", {"factors": {"x": {"low": 60, "high": 90}}}, "mixes coded"),
        ("x,y\n-1,1\n1,2\n", {"factors": {"x": {"low": -2, "high": 2}}}, "factors.x.coded"),
    ],
)
def test_refusals(study, text, keys, cause):
    with pytest.raises(InputError, match=cause):
        study(text, **keys)


def test_the_config_settles_what_the_table_leaves_open(study):
    _, dataset = study("x,y\n1,n.d.\n2,< 0.05\n3,-999\n4,1\n", read_as={"N.D.": 0, "<0.05": 0.025, -999: "missing"})
    assert dataset.y.tolist() == [[0], [0.025], [1]]
    assert study("x\ty\n1\t1.234\n2\t5\n", decimal="comma")[1].y[0] == 1234
    assert study("x;y\n1;1.234\n2;5\n", decimal="point")[1].y[0] == 1.234
    assert study("x,y\n100:0,1\n70:30,2\n", {"x": {"ratio": "left"}})[1].x.tolist() == [[100], [70]]
    assert study("x,y\n1,5 (6)\n2,7 (7)\n", responses={"y": {"brackets": "ignore"}})[1].y.tolist() == [[5], [7]]


@pytest.mark.parametrize(
    "arguments",
    [
        {"table": "x,Rep 1,Rep 2,Rep 3\n1,1,2,3\n2,4,,\n", "responses": {"y": {"column": ["rep 1", "rep 2", "rep 3"]}}},
        {"table": "x,y,,\n,1,2,3\n1,1,2,3\n2,4,,\n", "responses": {"y": {"column": ["y 1", "y 2", "y 3"]}}},
        {"table": "run,x,y\nb,1,1\na,2,4\nb,1,2\nb,1,3\na,2,\n", "average_by": "run"},
    ],
)
def test_assays_are_averaged_with_their_sd(study, arguments):
    _, dataset = study(**arguments)
    np.testing.assert_array_equal(np.hstack([dataset.x, dataset.y, dataset.sd]), [[1, 2, 1], [2, 4, np.nan]])


def test_coded_levels_become_actual(study):
    factors = {"x": {"low": 0.1, "high": 0.5}}
    assert study("x,y\n-1,1\n0,2\n1,3\n1.5,4\n", factors)[1].x.ravel().tolist() == [0.1, 0.3, 0.5, 0.6]
    assert study("x,y\n-0.04,1\n0.1,2\n0.5,3\n", factors)[1].x.ravel().tolist() == [-0.04, 0.1, 0.5]


def test_ratios_in_the_config():
    spec = FactorSpec(low="1:20", high="1:40", limits=["1:5", 100])
    assert (spec.low, spec.high, spec.limits, spec.ratio) == (20, 40, (5, 100), "right")
    assert FactorSpec.model_validate(spec.model_dump(mode="json")) == spec
    assert FactorSpec(low="1:4", high="3:1").low == 0.25
    with pytest.raises(ValidationError, match="count as 40 and 20"):
        FactorSpec(low="1:40", high="1:20")


def test_groups_and_blocks(study):
    text = "day,x,y\nMon,1,1\nMon,2,2\nTue,1,3\nTue,3,4\n"
    _, plain = study(text, block="day")
    assert (plain.groups.tolist(), plain.declared_groups, codes(plain)) == ([0, 1, 0, 2], False, [])
    assert (plain.blocks.tolist(), plain.block_names) == ([0, 0, 1, 1], ("Mon", "Tue"))
    _, alone = study(text, group="none")
    assert (alone.groups.tolist(), alone.declared_groups, codes(alone)) == ([0, 1, 2, 3], False, ["replicates-split"])
    _, daily = study(text, group="day")
    assert (daily.groups.tolist(), daily.declared_groups, codes(daily)) == ([0, 0, 1, 1], True, ["replicates-split"])
    assert codes(study(text, group="x")[1]) == []


def test_replicates_with_a_measured_factor_need_a_group(study):
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"farm": np.repeat(list("ABCDEFGHIJ"), 3), "rep": [1, 2, 3] * 10, "y": range(30)})
    table["x"] = np.repeat(generator.uniform(5, 50, 10), 3) + generator.normal(0, 0.3, 30)
    with pytest.raises(InputError, match=r'dataset.group: \["farm"\]'):
        study(table.sample(frac=1, random_state=0).to_csv(index=False))
    assert study(table.to_csv(index=False), group="farm")[1].groups.max() == 9
    table["x"] = generator.uniform(5, 50, 30)
    assert study(table.to_csv(index=False))[1].groups.max() == 29


def test_a_long_table_is_grouped_by_setting_too(study):
    x = np.random.default_rng(0).integers(-20, 20, (3000, 2)) / 2
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": 1})
    groups = study(table.to_csv(index=False), ["a", "b"])[1].groups
    assert groups.tolist() == table.groupby(["a", "b"], sort=False).ngroup().tolist()


def test_levels(study):
    _, dataset = study("x,y\nEtOH,1\nnew,\nEtOH.,2\n1.5,3\n15,4\n+,5\n-,6\n15,\n", {"x": CATEGORICAL})
    assert dataset.factors[0].levels == ("EtOH", "EtOH.", "1.5", "15", "+", "-")
    assert dataset.pending.tolist() == [[3]]
    assert codes(dataset) == ["near-duplicate-levels", "pending-runs"]
    assert "'EtOH' and 'EtOH.'" in dataset.findings[0].message
