import csv
import io
import math
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from extractml.errors import InputError
from extractml.tables.sheet import read_sheet

NAN = math.nan
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("21.8 ± 0.4c|24.7±0.41 cd|43.8b ± 0.3|38.1 +/- 1.2|5 (±1)|(6 ± 1)", [21.8, 24.7, 43.8, 38.1, 5, 6]),
        ("21.8a|3.1 bc|4ᵃᵇ|5*|6 (a)|7 a,b|8Aa|9 h", [21.8, 3.1, 4, 5, 6, 7, 8, 9]),
        ("−1.5|– 2|+3|\u00a04\u200b|１２．５|.5", [-1.5, -2, 3, 4, 12.5, 0.5]),
        ("1.5E-3|2 × 10^3|2.5×10⁻²|3 x 10−2|1,5e2", [0.0015, 2000, 0.025, 0.03, 150]),
        ("60 (−1)|75 (0)|90 (+1)", [60, 75, 90]),
        ("−1 (0.5)|0 (1)|1 (1.5)|-1.68 (0.16)", [0.5, 1, 1.5, 0.16]),
        ("33.2 (−α)|50 (0)|66.8 (α)", [33.2, 50, 66.8]),
        ("1 g/20 mL|1g/30mL", [20, 30]),
        ("1a|2 m|3 lm", [1, 2, 3]),
        ("1 (60)|2 (75)|3 (90)", [60, 75, 90]),
        ("1:20 (-1)|1:40 (1)", [20, 40]),
        ("1:30|1 : 20|1：12,5|25", [30, 20, 12.5, 25]),
        ("30:1|20:1", [30, 20]),
        ("1:3|1:1|3:1", [1 / 3, 1, 3]),
        ("01:30|1:05:00|1:20:00 AM", [30, 5, 20]),
        ("1 g:30 mL|1 g:20 mL", [30, 20]),
        ("1,234.5|12,345|987", [1234.5, 12345, 987]),
        ("1.234,5|12.345|987", [1234.5, 12345, 987]),
        ("1 234,5|1'234|1,23,456|1\u202f234\u202f567", [1234.5, 1234, 123456, 1234567]),
        ("1,234|0,5", [1.234, 0.5]),
        ("21,8|24.7", [21.8, 24.7]),
        ("|-|—|NA|n/a|NaN|#N/A|?|1", [NAN] * 8 + [1]),
    ],
)
def test_forms_of_a_number(column, cells, values):
    np.testing.assert_array_equal(column(*cells.split("|")).values, values)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("60|6O", "'6O' is not a number"),
        ("60a|50|6l", "'6l' has a typo"),
        ("21.8¹|3", "not a number"),
        ("1½|3", "not a number"),
        ("20-30|3", "not a number"),
        ("(5)|3", "not a number"),
        ("inf|3", "not a number"),
        ("TRUE|FALSE", "not a number"),
        ("1.2.3|3", "not a number"),
        ("1.2 ± 0.3 × 10³|3", "not a number"),
        ("1 h 30|2 h 30", "not a number"),
        ("70:29:1|3", "not a number"),
        ("1e999|3", "too large"),
        ("N.D.|3", "read_as"),
        ("<0.05|3", "read_as"),
        ("#DIV/0!|3", "formula"),
        ("2024-01-30|3", "date"),
        ("30-Jan|3", "date"),
        ("1/30|1/20", "fraction"),
        ("1,234|2,345", "1.234 or 1234"),
        ("987,5|1.234", "dataset.decimal"),
        ("0.95|1,240|1.3", "dataset.decimal"),
        ("30 min|2 h", "one unit"),
        ("30|60|2 h", "one unit"),
        ("40%|0.6", "one unit"),
        ("5 g|5 kg", "one unit"),
        ("1:30|1:50|0.0833", "among ratios"),
        ("1:50:00|2:10:00", "time of day"),
        ("100:0|50:50", "quotient"),
        ("21.8 (22.5)|30.1 (29.0)", "brackets"),
    ],
)
def test_doubtful_cells_are_refused(column, cells, cause):
    with pytest.raises(InputError, match=r"row \d, column 'v'") as error:
        column(*cells.split("|"))
    assert cause in str(error.value)


def test_the_rest_of_the_file_shows_the_decimal_mark(column):
    assert column("1,234", beside="0,5").values == [1.234]
    assert column("1,234", beside="0.5").values == [1234]
    assert column("1.234", beside="0.5").values == [1.234]
    with pytest.raises(InputError, match=r"1\.234 or 1234"):
        column("1.234", beside="0,5")


def test_sd_and_unit_are_kept(column):
    numbers = column("21.8 ± 0.4 mg/g a", "3 mg/g", "4.5 (0.25) mg/g")
    np.testing.assert_array_equal(numbers.sd, [0.4, NAN, 0.25])
    assert numbers.unit == "mg/g"
    assert [column(*cells).unit for cells in (["60 ℃", "70ºC"], ["1 h", "2 h"], ["1a", "2h"])] == ["°C", "h", None]


def test_the_header_has_a_say(column):
    assert list(column("1/30", "1/20", header="Ratio").values) == [30, 20]
    with pytest.raises(InputError, match="looks like a time"):
        column("1:15", "1:30", header="Time")
    with pytest.raises(InputError, match="in h, but its column is in min"):
        column("1 h", "2 h", header="t (min)")


@reusing_files
@given(
    numbers=st.lists(st.decimals(-(10**9), 10**9, places=4), min_size=1, max_size=4),
    marks=st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u00a0", "."), ("'", ".")]),
    minus=st.sampled_from(["-", "−", "– "]),
    form=st.sampled_from(["{}", " {} ", "{} ± 2", "{}±2ab", "{}a +/- 2", "{} mg/g", "{}%", "{} °C", "{}*", "{}ᵃ"]),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_number_in_any_form_reads_back(write, numbers, marks, minus, form, separator, encoding, line_end):
    style = str.maketrans({",": marks[0], ".": marks[1], "-": minus})
    rows = [["run", "v"], *([run, form.format(f"{n:,.4f}".translate(style))] for run, n in enumerate(numbers))]
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end).writerows(rows)
    sheet = read_sheet(write(text.getvalue(), encoding=encoding), ["v"])
    assert sheet.numbers("v").values.tolist() == list(map(float, numbers))


@reusing_files
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=4), st.sampled_from(["{!r}", "{:.17E}"]))
def test_any_float_reads_back_to_the_last_bit(column, numbers, form):
    cells = [form.format(number) for number in numbers]
    assert column(*cells).values.tolist() == numbers
    assert column(*cells, "NA").values[:-1].tolist() == numbers


PIECES = st.sampled_from([*"0123456789.,:/()±+-−eE% a\t\n\r\";|'#", "10^", "min", "v", "N.D.", "Mean", "\0", "²", "٣"])
MESSY = st.one_of(st.text(max_size=12), st.lists(PIECES, max_size=8).map("".join))


@settings(max_examples=150)
@given(st.lists(MESSY, min_size=1, max_size=3))
def test_any_cells_give_values_or_a_clean_error(cells):
    with suppress(InputError):
        values = read_sheet(pd.DataFrame({"v": cells}, dtype=object)).numbers("v").values
        assert len(values) == len(cells) and not np.isinf(values).any()


@reusing_files
@given(st.sampled_from(["", "v,w\n", "v\tw\n", "v w\n"]), st.lists(MESSY, max_size=10))
def test_any_file_gives_values_or_a_clean_error(write, header, parts):
    with suppress(InputError):
        sheet = read_sheet(write(header + "".join(parts)), ["v"])
        assert len(sheet.labels("v")) == len(sheet.rows) == len(sheet.numbers("v").values)


def test_a_very_long_cell_is_quoted_briefly(column):
    with pytest.raises(InputError) as error:
        column("1", "1 ," * 30_000)
    assert len(str(error.value)) < 400
