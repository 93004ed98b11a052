import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import extractml
from extractml import InputError

CONFIG = """\
# My study
dataset: runs.csv  # from the lab book
factors:
  time: {unit: min}  # in the bath
  ratio: {low: 1:10, high: 1:30, unit: 'mL/g'}
  # measured by Ana
responses: [tpc, "no"]
# the end
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_bytes(CONFIG.encode())
    return path


def test_one_change_alters_one_line(config):
    extractml.edit_config(config, {"factors.time.step": 5.0})
    lines = config.read_text().splitlines()
    assert re.fullmatch(r"  time: \{unit: min, step: 5\} +# in the bath", lines.pop(3))
    expected = CONFIG.splitlines()
    del expected[3]
    assert [line.replace("'1:10'", "1:10").replace("'1:30'", "1:30") for line in lines] == expected


def test_short_forms_are_spelled_out_and_no_comment_is_lost(config):
    changes = {"dataset.exclude_rows": [3], "responses.no.goal": "minimize", "factors.ratio": None, "models.ann": None}
    changed = extractml.edit_config(config, changes)
    assert changed == extractml.Study(config).config
    assert (changed.dataset.exclude_rows, changed.responses["no"].goal) == ((3,), "minimize")
    assert (list(changed.factors), list(changed.models)) == (["time"], ["mean", "rsm", "gp", "lssvm"])
    assert sorted(re.findall("#.*", config.read_text())) == sorted(re.findall("#.*", CONFIG))


def test_removing_the_last_key_leaves_no_empty_section(config):
    extractml.edit_config(config, {"optimize.goals.tpc.at_least": 5})
    extractml.edit_config(config, {"optimize.goals.tpc.at_least": None, "report.symbols": None})
    assert "optimize" not in config.read_text() and "report" not in config.read_text()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.sampled_from(["no", "1:20", "1e3", "007", "null", "# x", "a: b", "*a", "~"])
    | st.text("aµ%'\"\\:,{}[]#&! ", min_size=1)
)
def test_any_text_stays_that_text(config, label):
    extractml.edit_config(config, {"factors.time.label": label})
    assert extractml.Study(config).config.factors["time"].label == label


def test_a_faulty_change_writes_nothing(config):
    with pytest.raises(InputError) as refusal:
        extractml.edit_config(config, {"factors.time.step": -1})
    assert refusal.value.key == "factors.time.step"
    assert config.read_text() == CONFIG


def test_a_change_never_leaks_through_an_anchor(config):
    config.write_text("factors:\n  a: &same {unit: min}\n  b: *same\nresponses: [y]\n")
    with pytest.raises(InputError, match="anchors"):
        extractml.edit_config(config, {"factors.b.unit": "h"})
    assert extractml.edit_config(config, {"seed": 2}).factors["b"].unit == "min"


def test_windows_line_ends_and_a_name_with_a_dot(config):
    config.write_bytes(b"factors:\r\n  p.h: {}\r\n  1: {}\r\nresponses: [y]\r\n")
    changed = extractml.edit_config(config, {("factors", "p.h", "step"): 0.5, "factors.1.step": 2})
    assert [factor.step for factor in changed.factors.values()] == [0.5, 2]
    assert config.read_bytes().count(b"\r\n") == config.read_bytes().count(b"\n") == 4
