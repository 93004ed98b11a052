"""The screens, driven in Chromium. Their numbers are set against those of the commands."""

import json
import re
import shlex
import zipfile

import pandas as pd
import psutil
import pytest

import extractml
from extractml.text import significant, with_shared_decimals
from tests.app.served import CHROMIUM, ROOT, served, wait_until

pytest.importorskip("shiny", reason='the app is not installed; add it with pip install ".[app]"')
expect = pytest.importorskip("playwright.sync_api", reason='the browser tests need pip install ".[dev]"').expect
if CHROMIUM is None:
    pytest.skip("the browser tests need Chromium, and there is no `chromium` on PATH", allow_module_level=True)

QUICK_MODELS = "models:\n  rsm: {family: rsm}\n  linear: {family: linear}\n"


@pytest.fixture
def citrus(server, request):
    """A study of three factors and two responses in the app's folder, named after the test."""
    config = server.folder / f"{request.node.name[5:25]}.yaml"
    table = pd.read_csv(ROOT / "data" / "citrus-pomace.csv").set_axis(
        ["heat", "ethanol", "ratio", "hes", "nar"], axis=1
    )
    table.to_csv(config.with_suffix(".csv"), index=False)
    config.write_text(
        f"# Keep me\ndataset: {config.stem}.csv\nfactors: [heat, ethanol, ratio]\nresponses: [hes, nar]\n{QUICK_MODELS}"
    )
    return config


def show(page, config, screen):
    page.goto(f"{page.url.partition('#')[0]}#screen={screen}&study={config.name}")
    page.wait_for_selector(f"#screen-{screen}")


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def enter(place, label, text):
    field = place.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title, exact=True))


def same_command(page, cli, folder, which=0):
    """Runs the command that the page shows, in the app's folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return cli(*shlex.split(page.locator("footer code").nth(which).inner_text())[1:]).table


def test_an_uploaded_workbook_is_edited_by_config_and_read_again(page, server, tmp_path):
    table = pd.read_csv(ROOT / "data" / "citrus-pomace.csv")
    table.columns = ["Heat (°C)", "Ethanol (%)", "Ratio (mL/g)", "Hesperidin (%)", "Narirutin (%)"]
    table.to_excel(tmp_path / "My runs.xlsx", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "My runs.xlsx")
    expect(page.locator(".lead")).to_contain_text("three-factor Box-Behnken design of 17 runs")

    # By keyboard, without waiting for the page between fields.
    page.get_by_label("Name of Heat (°C)").fill("Temperature")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("2,5\n")
    page.get_by_label("Goal of Narirutin (%)").select_option("minimize")
    page.get_by_label("Use row 17", exact=True).uncheck()
    expect(page.locator(".lead")).to_contain_text("16 runs")
    config = extractml.Study(server.folder / "My-runs.yaml").config
    heat = next(iter(config.factors.values()))
    assert (heat.label, heat.step, list(config.responses.values())[1].goal) == ("Temperature", 2.5, "minimize")
    enter(page, "Step of Heat (°C)", "-1")
    expect(page.locator(".toast.error")).to_contain_text("That was not changed")
    expect(page.get_by_label("Step of Heat (°C)")).to_have_value("2.5")
    assert (server.folder / "My-runs.xlsx").read_bytes() == (tmp_path / "My runs.xlsx").read_bytes()

    table = table.astype(object)
    table.iloc[4, 3] = "spilt"
    table.to_excel(server.folder / "My-runs.xlsx", index=False)
    expect(page.locator("td.fault")).to_have_text("spilt")
    press(page, "Leave row 5 out")
    expect(page.locator(".lead")).to_contain_text("15 runs")


def test_a_pasted_table_keeps_its_text_as_text_and_bad_files_are_explained(page, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF")
    page.locator("input[type=file]").set_input_files(tmp_path / "paper.pdf")
    expect(page.locator(".toast.error")).to_contain_text("paper.pdf is not a table")
    markup = "<img src=x onerror=alert(1)>"
    rows = [f"{time}\t{heat}\t{time * heat % 37 + time}.5" for time in (10, 20, 30) for heat in (40, 50, 60)]
    page.get_by_label("Paste cells").fill("\n".join(["Time (min)\tTemperature (°C)\tYield (%)", *rows]))
    enter(page, "Name of Time (min)", markup)
    press(page, "Explore")
    expect(page.locator("#profiler")).to_contain_text(markup)
    press(page, "Contours")
    expect(page.locator(".chart .xtitle")).to_contain_text(markup)
    assert page.locator("main img").count() == 0


def test_a_table_that_defeats_the_guess_is_sorted_by_hand(page, server):
    page.get_by_label("Paste cells").fill("name\tnote\na\tb\nc\td\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Which column is which?")
    press(page, "Make the study")
    expect(page.locator(".toast.error")).to_contain_text("Mark at least one column")


def test_a_config_that_names_a_file_outside_is_refused(page, server):
    config = server.folder / "outside.yaml"
    config.write_text("dataset: ../secret.csv\nfactors: [a]\nresponses: [y]\n")
    show(page, config, "table")
    expect(page.locator(".problem")).to_contain_text("outside the app's folder")
    assert "31337" not in page.content()


def test_a_plan_survives_a_reload_and_its_results_are_typed_in(page, server):
    press(page, "Plan a new study")
    press(page, "Make the run sheet")
    expect(page.locator(".toast.error")).to_contain_text("Name at least one")
    enter(page, "Name of the study", "planned")
    page.get_by_label("Kind of design").select_option("full-factorial")
    for number, name in ((1, "Time"), (2, "Heat")):
        for key, text in (("Name", name), ("Low", "10"), ("High", "30")):
            enter(page, f"Factor {number}: {key}", text)
    enter(page, "Response 1: Name", "Yield")
    expect(page.locator("footer")).to_contain_text("--response Yield")
    page.reload()
    press(page, "Make the run sheet")
    expect(page.locator(".lead")).to_contain_text("4 planned runs")
    with page.expect_download() as download:
        press(page, "Download as Excel")
    planned = extractml.design(server.folder / "planned.yaml").table
    pd.testing.assert_frame_equal(pd.read_excel(download.value.path(), engine="openpyxl"), planned, check_dtype=False)

    page.get_by_label("Yield, row 1").focus()
    page.keyboard.type("1.5\n2.5\n4\n8.25\n")
    expect(page.locator(".lead")).to_contain_text("Check that each column")
    assert pd.read_csv(server.folder / "planned-runs.csv")["Yield"].tolist() == [1.5, 2.5, 4, 8.25]


def test_models_show_the_numbers_of_compare_and_anova(page, server, citrus, cli):
    show(page, citrus, "models")
    press(page, "nar")
    expect(page.get_by_role("button", name="nar")).to_have_attribute("aria-pressed", "true")
    ranking = same_command(page, cli, server.folder).query("response == 'nar'")
    lines = card(page, "Which model predicts best").locator("tbody tr")
    for line, expected in zip(lines.all(), ranking.itertuples(), strict=True):
        cells = line.locator("td").all_inner_texts()
        assert cells[:3] == [expected.model, str(expected.rank), significant(expected.rmse)]
        assert cells[-1].startswith(expected.verdict)
    anova = same_command(page, cli, server.folder, 1).query("response == 'nar'")
    shown = card(page, "Analysis of variance").locator("table").first.locator("td:nth-child(2)").all_inner_texts()
    assert shown == [significant(squares) for squares in anova["ss"]]
    expect(page.locator("#predicted .point")).to_have_count(int(ranking["n"].iloc[0]))


def test_a_typo_in_another_response_shows_without_opening_its_tab(page, citrus):
    table = pd.read_csv(citrus.with_suffix(".csv"))
    table.loc[8, "nar"] *= 10
    table.to_csv(citrus.with_suffix(".csv"), index=False)
    show(page, citrus, "models")
    expect(page.get_by_role("button", name="hes", exact=True)).to_have_attribute("aria-pressed", "true")
    expect(card(page, "What to know")).to_contain_text("nar: The value in row 9")


def test_a_slow_fit_leaves_the_page_alive_and_can_be_cancelled(page, server, citrus):
    slow = {"family": "lssvm", "tuner": {"method": "ifoa", "population": 500, "generations": 10_000}}
    extractml.edit_config(citrus, {"models": {"slow": slow}})
    show(page, citrus, "models")
    expect(page.locator(".toast.work")).to_contain_text("Fitting the models")
    page.reload()
    page.locator("nav").get_by_role("button", name="Table").click()
    expect(page.locator(".lead")).to_contain_text("Box-Behnken")
    helpers = psutil.Process(server.process.pid).children()
    press(page, "Cancel")
    expect(page.locator(".toast.work")).to_have_count(0)
    assert sum(not helper.is_running() for helper in helpers) == 1
    press(page, "Next: Models")
    expect(page.locator("#fit")).to_contain_text("Cancelled")
    page.get_by_label("Response surface").check()
    page.get_by_label("As the study sets it").uncheck()
    expect(page.locator("#fit")).to_contain_text("The answers use rsm")


def test_the_profiler_follows_a_drag_with_the_numbers_of_predict(page, server, citrus, cli):
    show(page, citrus, "explore")
    reading = page.locator(".reading b").first
    at_centre = reading.inner_text()
    box = page.locator(".panel").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 20)
    expect(page.get_by_label("heat, exactly")).to_have_value("90")
    assert reading.inner_text() != at_centre  # before the button is let go
    page.mouse.up()
    page.get_by_role("slider", name="ethanol").press("End")
    page.get_by_role("slider", name="ratio").press("Home")
    expect(page.locator(".region")).to_contain_text("Outside")
    expect(page.locator("footer")).to_contain_text("ratio=20")
    expected = same_command(page, cli, server.folder).iloc[0]
    assert expected["outside"]
    for name, shown in zip(("hes", "nar"), page.locator(".reading p").all(), strict=True):
        ends = with_shared_decimals(expected[f"{name}_{end}"] for end in ("predicted", "low", "high"))
        assert re.findall(r"-?[\d.]+", shown.inner_text()) == ends

    press(page, "Surface")
    expect(page.locator(".chart .gl-container canvas")).to_have_count(1)
    press(page, "Profiler")
    page.get_by_label("Beside it").select_option("linear")
    expect(page.locator(".curve.second")).to_have_count(6)
    press(page, "Limits")
    enter(page.get_by_role("group", name="hes"), "At least", "40")
    expect(page.locator(".chart .legendtext").first).to_have_text("hes ≥ 40")


def test_categories_and_mixtures_can_be_explored(page, server):
    blends = [(100, 0, 0), (0, 100, 0), (0, 0, 100), (50, 50, 0), (50, 0, 50), (0, 50, 50), (60, 20, 20), (20, 60, 20)]
    rows = [
        (*blend, part, blend[0] / 10 + len(part) + index % 3 / 10)
        for part in ("leaf", "flower")
        for index, blend in enumerate(blends)
    ]
    pd.DataFrame(rows, columns=["water", "ethanol", "acetone", "part", "y"]).to_csv(
        server.folder / "blend.csv", index=False
    )
    config = server.folder / "blend.yaml"
    factors = {"water": {}, "ethanol": {}, "acetone": {}, "part": {"type": "categorical"}}
    config.write_text(f"dataset: blend.csv\nfactors: {json.dumps(factors)}\nresponses: [y]\n{QUICK_MODELS}")
    show(page, config, "explore")
    page.get_by_label("part", exact=True).select_option("flower")
    page.get_by_role("slider", name="water").press("End")
    expect(page.locator("footer")).to_contain_text("water=100")
    expect(page.get_by_label("ethanol, exactly")).to_have_value("0")
    assert float(page.locator(".reading b").inner_text()) == pytest.approx(16, abs=0.3)


def test_goals_give_the_answer_of_optimize_and_runs_confirm_it(page, server, citrus, cli):
    extractml.edit_config(citrus, {"optimize.solutions": 3, "models.linear": None})
    show(page, citrus, "best")
    enter(page.get_by_role("group", name="hes"), "At least", "500")
    expect(page.locator(".problem")).to_contain_text("out of reach")
    enter(page.get_by_role("group", name="hes"), "At least", "50")
    expect(card(page, "Expect this")).to_contain_text("≥ 50")
    best = same_command(page, cli, server.folder).iloc[0]
    settings = [float(text) for text in page.locator(".tile b").all_inner_texts()]
    assert settings == pytest.approx(best[["heat", "ethanol", "ratio"]].tolist(), abs=0.05)
    expect(card(page, "Expect this")).to_contain_text(significant(best["hes_predicted"]))
    assert citrus.read_text().startswith("# Keep me\n")

    press(page, "Trade-offs")
    expect(page.locator("#front .point").first).to_be_visible()
    press(page, "Confirm in the lab")
    enter(page, "hes, run 1", "60,5")
    enter(page, "hes, run 2", "61.5")
    press(page, "Check against")
    expect(card(page, "Measured against predicted")).to_contain_text("61")
    assert extractml.confirmations(citrus, runs_dir=server.folder / "runs").table["runs"].tolist() == [2]
    press(page, "Remove")
    expect(card(page, "Kept for the report")).to_have_count(0)

    press(page, "Next runs")
    expect(card(page, "The runs that would teach most").locator("tbody tr")).to_have_count(3)
    shown = card(page, "The runs that would teach most").locator("td:nth-last-child(2)").all_inner_texts()
    press(page, "Add them to my table")
    expect(page.get_by_label("hes, row 20")).to_be_visible()
    assert pd.read_csv(citrus.with_suffix(".csv"))["ratio"][17:].tolist() == [float(text) for text in shown]


def test_flat_models_give_the_best_measured_run_and_no_conditions(page, citrus):
    extractml.edit_config(citrus, {"models": {"mean": {"family": "mean"}}})
    show(page, citrus, "best")
    expect(page.locator("#best-answer")).to_contain_text("no ground for choosing")
    assert page.locator(".tile").count() == 0
    press(page, "Trade-offs")
    expect(page.locator("#best-trade-offs")).to_contain_text("Best measured run")
    press(page, "Confirm in the lab")
    expect(page.get_by_label("heat, run 1")).to_have_value("")


def test_trials_on_two_sheets_of_a_workbook_both_go_into_the_report(page, server, citrus, tmp_path):
    with pd.ExcelWriter(tmp_path / "trials.xlsx") as book:
        for title in ("Time", "Power"):
            trial = pd.DataFrame({title: [10, 10, 20, 20, 30, 30], "TPC": [5.1, 5.3, 7.2, 7.5, 9.4, 9.1]})
            trial.to_excel(book, sheet_name=title, index=False)
    show(page, citrus, "lab")
    page.locator("input[type=file]").set_input_files(tmp_path / "trials.xlsx")
    for title in ("Time", "Power"):
        page.get_by_label("Sheet of the workbook").select_option(title)
        expect(page.locator("footer")).to_contain_text(f"--sheet {title}")
        expect(page.locator("footer")).not_to_contain_text("--factor")  # that of the other sheet
        expect(page.get_by_label("Column of levels")).to_contain_text(title)
        page.get_by_label("Column of levels").select_option(title)
        expect(page.locator("footer")).to_contain_text(f"--factor {title}")
        press(page, "Add to the report")
        wait_until(lambda title=title: title in citrus.read_text())
    assert [step.sheet for step in extractml.Study(citrus).config.report.include] == ["Time", "Power"]
    show(page, citrus, "report")
    press(page, "Remove")
    expect(card(page, "Options")).not_to_contain_text("Power")
    expect(card(page, "Options")).to_contain_text("trials.xlsx, Time")


def test_a_lab_step_goes_into_the_report_which_is_downloaded(page, server, citrus):
    extractml.edit_config(citrus, {"responses.nar": None, "models.linear": None, "report.figures.formats": ["png"]})
    show(page, citrus, "lab")
    page.locator("input[type=file]").set_input_files(ROOT / "data" / "solvent-comparison.csv")
    expect(page.locator("img.figure")).not_to_have_js_property("naturalWidth", 0)
    letters = extractml.single_factor(ROOT / "data" / "solvent-comparison.csv").table["letters"]
    assert set(letters) <= set(page.locator("td").all_text_contents())
    press(page, "Add to the report")
    expect(page.locator(".toast.done")).to_be_visible()

    page.locator("nav").get_by_role("button", name="Report").click()
    expect(card(page, "Options")).to_contain_text("solvent-comparison.csv")
    enter(page, "Resolution (dpi)", "50")
    press(page, "Write the report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report.docx").click()
    assert "Box" in zipfile.ZipFile(download.value.path()).read("word/document.xml").decode()
    enter(page, "Font", "DejaVu Serif")
    expect(card(page, "Your files")).to_contain_text("has changed since")


def test_a_second_tab_and_an_edit_by_hand_lose_nothing(page, browser, citrus):
    show(page, citrus, "table")
    other = browser.new_page()
    other.goto(page.url)
    page.get_by_label("Unit of heat").fill("K")  # and not yet sent
    enter(other, "Unit of ratio", "mL/g")
    expect(page.get_by_label("Unit of ratio")).to_have_value("mL/g")
    citrus.write_text(citrus.read_text() + "seed: 4  # by hand\n")
    expect(page.locator("pre")).to_contain_text("by hand")
    page.get_by_label("Unit of heat").press("Enter")
    expect(other.get_by_label("Unit of heat")).to_have_value("K")
    config = extractml.Study(citrus).config
    assert (config.seed, config.factors["heat"].unit, config.factors["ratio"].unit) == (4, "K", "mL/g")


def test_a_killed_server_has_saved_everything_and_leaves_no_process(browser, citrus, tmp_path):
    with served(citrus, tmp_path) as own:
        page = browser.new_page()
        page.goto(own.address)
        page.get_by_label("Use row 17", exact=True).uncheck()
        expect(page.locator(".lead")).to_contain_text("16 runs")
        helpers = psutil.Process(own.process.pid).children()
    expect(page.get_by_text("The app has stopped")).to_be_visible()
    page.close()
    assert extractml.Study(citrus).config.dataset.exclude_rows == (17,)
    assert helpers
    wait_until(lambda: all(map(has_ended, helpers)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_workbook_with_an_older_copy_asks_for_the_sheet(page, tmp_path):
    table = pd.read_csv(ROOT / "data" / "citrus-pomace.csv")
    with pd.ExcelWriter(tmp_path / "copies.xlsx") as book:
        table.to_excel(book, sheet_name="Bench", index=False)
        table.head(15).to_excel(book, sheet_name="old", index=False)
    page.locator("input[type=file]").set_input_files(tmp_path / "copies.xlsx")
    expect(page.get_by_role("heading", name="Which sheet holds the runs?")).to_be_visible()
    page.get_by_label("Sheet of the workbook").select_option("Bench")
    expect(page.locator(".lead")).to_contain_text("17 runs")
    expect(card(page, "The file").locator("select").first.locator("option")).to_have_text(
        ["The one that fits", "Bench", "old"]
    )
