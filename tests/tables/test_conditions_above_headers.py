import pytest

from extractml.tables.sheet import read_sheet

ROWS = "0,0.1,0.2,0.2,0.1,0.3,0.2\n5,4.3,4.4,4.2,11.7,11.8,11.5\n10,7.1,7.3,7.0,15.2,15.0,15.4\n"


@pytest.mark.parametrize(
    ("above", "below", "condition"),
    [("Time (min)", "Time (min)", ""), ("Time (min)", "", ""), ("T", "Time (min)", "T")],
)
def test_the_first_columns_own_header_does_not_name_the_condition(write, above, below, condition):
    table = read_sheet(write(f"{above},40 °C,,,60 °C,,\n{below},R1,R2,R3,R1,R2,R3\n{ROWS}"))
    assert table.headers[0] == "Time (min)"
    assert [table.columns[place].condition for place in (3, 4)] == [(condition, "40 °C"), (condition, "60 °C")]
