"""Tables as a person reads them on a terminal."""

import numpy as np
import pandas as pd

from extractml.cli.terminal import print_table


def printed(columns, capsys):
    print_table("Title", pd.DataFrame(columns))
    _, header, _, *rows = capsys.readouterr().out.rstrip().splitlines()
    return header, rows


def test_decimal_points_stand_below_one_another_and_no_digit_is_lost(capsys):
    _, rows = printed({"source": list("abcd"), "ss": [2256.54321, 97.82741, np.nan, -0.0655122]}, capsys)
    assert [row[1:].rstrip() for row in rows] == ["       2257", "         97.83", "", "         -0.06551"]


def test_q2_and_r2_have_four_decimals_however_small(capsys):
    _, rows = printed({"q2": [0.846612, -0.072701], "train_r2": [0.976612, -2e-16]}, capsys)
    assert [row.split() for row in rows] == [["0.8466", "0.9766"], ["-0.0727", "0.0000"]]


def test_our_headers_are_words_and_those_of_a_user_stay(capsys):
    header, _ = printed(dict.fromkeys(["time_min", "ms", "discrepancy_pct", "adjusted_r2"], (1,)), capsys)
    assert header.split("  ") == ["time_min", "ms", "discrepancy (%)", "adjusted R²"]
