"""Sheets as they are typed at the bench, and what a paper says of them."""

import numpy as np
import pandas as pd
import pytest

from extractml import InputError, calibrate, dose_response, kinetics, single_factor
from extractml.api.lab_paper import written_up
from extractml.config.include import DoseResponseSpec, KineticsSpec


def saved(tmp_path, *rows):
    path = tmp_path / "sheet.csv"
    path.write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
    return path


def inhibition(doses, ic50):
    return [round(100 * dose / (dose + ic50), 2) for dose in doses]


@pytest.mark.parametrize("doses", [[5, 10, 20, 40, 80, 160], [10, 30, 90], [20, 25, 30, 35, 40]])
@pytest.mark.parametrize("corner", ["", "Sample"])
def test_doses_in_a_row_below_their_title(tmp_path, doses, corner):
    header = ["Sample", "Concentration (µg/mL)", *[""] * (len(doses) - 1)]
    rows = [["Peel", *inhibition(doses, 32)], ["Trolox", *inhibition(doses, 24)]]
    table = dose_response(saved(tmp_path, header, [corner, *doses], *rows)).table
    assert dict(zip(table["sample"], table.ic50, strict=True)) == pytest.approx({"Peel": 32, "Trolox": 24}, rel=0.01)
    assert set(table.unit) == {"µg/mL"}


def test_standards_with_their_recipe_and_the_line_below(tmp_path):
    rows = [["Tube", "Stock (mL)", "Water (mL)", "Conc (µg/mL)", "A1", "A2"]]
    for tube, miss in enumerate([0.002, -0.002, 0, -0.002, 0.002], 1):
        rows.append([tube, tube / 5, round(1 - tube / 5, 1), 20 * tube, tube / 5 + miss, tube / 5 - miss / 2])
    rows += [["", "", "", "Slope", 0.01, ""], ["", "", "", "R2", 0.999, ""]]
    result = calibrate(saved(tmp_path, *rows))
    assert (result.line.slope, len(result.line.x), len(result.samples)) == (pytest.approx(0.01), 10, 0)


@pytest.mark.parametrize("word", ["about 5", "inf"])
@pytest.mark.parametrize("command", [calibrate, dose_response])
def test_a_mistyped_lowest_level_is_not_read_as_zero(command, word):
    table = pd.DataFrame({"Concentration": [word, 10, 20, 40, 80], "Response": [4.9, 10, 20.2, 40, 80]})
    with pytest.raises(InputError, match=f"row 1.*'{word}' is not a number"):
        command(table)


def test_numbered_replicates_keep_their_unit():
    replicates = {"Yield (%) I": [10, 20.2, 30], "Yield (%) II": [10.2, 20, 30.1], "Yield (%) III": [10.1, 20.1, 29.9]}
    assert set(single_factor(pd.DataFrame({"Time (min)": [10, 20, 30], **replicates})).table.response) == {"Yield (%)"}


def test_the_paper_claims_no_aicc_where_there_is_none():
    result = kinetics(pd.DataFrame({"time": [5, 10, 20, 40], "yield": [4.1, 6.2, 8.7, 9.8]}))
    assert "AICc" not in str(written_up(result, KineticsSpec(step="kinetics", table="a.csv"), "key").results[0].text)


def test_the_paper_names_the_response_and_the_samples():
    doses = [5, 10, 20, 40, 80]
    ic50s = {"Ethanol extract": 20, "Moringa oleifera": 30, "BHT": 10, "Hexane extract": 400}
    table = pd.DataFrame({"Sample": np.repeat(list(ic50s), 5), "Dose (µg/mL)": doses * 4})
    table["DPPH inhibition (%)"] = np.concatenate([inhibition(doses, ic50) for ic50 in ic50s.values()])
    step = written_up(dose_response(table), DoseResponseSpec(step="dose-response", table="a.csv"), "key")
    assert "fitted to the DPPH inhibition" in str(step.methods) and "for Moringa oleifera" in str(step.methods)
    assert str(step.results[0].text).replace("\u00a0", " ") == (
        "From the dose–response curves, the IC₅₀ for DPPH inhibition was 20.0 µg/mL for ethanol extract, "
        "30.0 µg/mL for Moringa oleifera and 10.0 µg/mL for BHT. "
        "It lay above the highest dose (80 µg/mL) for hexane extract."
    )
