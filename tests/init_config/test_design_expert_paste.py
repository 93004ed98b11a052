"""A table pasted from Design-Expert, with its row of units. The numbers are made up."""

from itertools import product

import pytest

import extractml
from extractml.errors import InputError
from extractml.tables.layout.header_names import Header
from extractml.tables.layout.multirow_headers import joined_headers
from extractml.tables.study.reading import read_study

HEADER = """\
,,Factor 1,Factor 2,Response 1,Response 2
Std,Run,A:Time,B:Heat,Yield,Clarity
,,min,°C,%,Abs
"""


@pytest.fixture
def started(tmp_path):
    lines = []
    for run, (time, heat) in enumerate(product([10, 20, 30], [40, 50, 60]), 1):
        lines.append(f"{10 - run},{run},{time},{heat},{20 + run * 7 % 11}.5,0.{13 + run * 5 % 17}\n")
    (tmp_path / "runs.csv").write_text(HEADER + "".join(lines), encoding="utf-8")
    return extractml.init(tmp_path / "runs.csv", output=tmp_path / "study.yaml")


def test_an_unknown_word_in_the_row_of_units_is_a_unit(started):
    clarity = read_study(extractml.Study(started.path).config).responses[1]
    assert (clarity.label, clarity.unit) == ("Clarity", "Abs")


def test_words_that_tell_columns_apart_are_no_units():
    rows = [["Time", "Heat", "Ethanol", "Activity", "Activity"], ["min", "°C", "%", "DPPH", "ABTS"]]
    headers = joined_headers(rows, 0, [["10", "40", "50", "1.5", "80"]])
    assert [header.unit for header in headers] == ["min", "°C", "%", None, None]


@pytest.mark.parametrize(
    ("text", "label", "unit"),
    [("Viscosity (cP)", "Viscosity", "cP"), ("Viscosity (mPa·s)", "Viscosity", "mPa·s"), ("Leaf CP", "Leaf CP", None)],
)
def test_units_of_viscosity_are_known(text, label, unit):
    assert (Header(text).label, Header(text).unit) == (label, unit)


def test_only_a_doubtful_goal_is_pointed_out(started):
    assert [note.partition(":")[0] for note in started.notes if "higher is taken" in note] == ["clarity"]


def test_a_limit_beside_its_response_is_sent_to_its_place(started):
    text = started.path.read_text(encoding="utf-8").replace("clarity: {", "clarity: {at_most: 0.2, ")
    started.path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=r"belongs under `optimize`, as in `goals: \{clarity: \{at_most"):
        extractml.Study(started.path)
