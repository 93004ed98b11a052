"""Names that the text could mistake for something else."""

from extractml.lab.wording import in_sentence, quantity
from tests.reporting.test_prose import composite, paper_of, peak, run_of


def test_a_lab_step_words_its_columns_as_the_study_does():
    assert in_sentence("Trolox equivalents (mg/g)") == "Trolox equivalents"
    assert in_sentence("Extraction time (min)") == "extraction time"
    assert str(quantity("0.4", "Ethanol", "fraction")) == "0.4"


def test_a_factor_called_model_does_not_give_its_test_to_the_whole_model(tmp_path):
    table = composite({"Yield": peak}).rename(columns={"Ethanol (%)": "model"})  # it has no effect
    run = run_of(table, 3, tmp_path, models={"rsm": {"family": "rsm"}})
    anova = run.rows_of("anova", "Yield", "rsm")
    whole, of_factor = anova.loc[anova["source"] == "model", "f"]
    assert whole > 100 > of_factor
    assert f"was significant (F = {whole:.2f}," in paper_of(run).results
