"""The report's section on the polynomials: their ANOVA, coefficients and residuals."""

from collections.abc import Iterator

import pandas as pd

from extractml.figures import fits
from extractml.reporting.blocks import LONG_TABLE, MOST_PANELS, Block, Figure, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.anova_tables import STATISTICS, surface_notes, surface_tables
from extractml.results.model_choice import polynomials_of

# The keys of the tables that stand in the text, and not in the appendix.
_MAIN_FOR_A_FEW_RESPONSES = ("anova", "equations", "coefficients")
_MAIN_FOR_ONE_RESPONSE = (*_MAIN_FOR_A_FEW_RESPONSES, "fit_summary", "stationary_point", "steps")
_LONG_EQUATION = 1500  # characters; about half a page
_SHOWN_STATISTICS = ["r2", "adjusted_r2", "predicted_r2", "press", "sd", "cv_pct", "adequate_precision"]


def response_surface(inputs: ReportInputs) -> Iterator[Block]:
    """Shows the analysis of each response's main polynomial. That of the others goes to the appendix."""
    run = inputs.run
    pairs = list(inputs.polynomials.items())
    if not pairs:
        return
    notes = dict.fromkeys(note for pair in pairs for note in surface_notes(run, *pair))
    yield Paragraph(" ".join(notes))
    coding = surface_tables(run, *pairs[0]).get("coding")  # the same for every polynomial
    if coding:
        yield Table("Coding", "The coding of the factors.", coding.rows)
    statistics = pd.concat(
        [run.rows_of("statistics", response, label).assign(response=response, model=label) for response, label in pairs]
    )
    yield _fit_statistics(statistics)
    details = list(_details(inputs))
    yield from (table for table in details if not table.appendix)
    yield from _residuals(inputs, statistics["outlier_limit"])
    yield from (table for table in details if table.appendix)


def _fit_statistics(statistics: pd.DataFrame) -> Table:
    shown = statistics[["response", "model", *_SHOWN_STATISTICS]]
    shown = shown.rename(columns={name: STATISTICS[name] for name in ("press", "cv_pct")})
    caption = "Fit statistics. Predicted R² is the textbook one, from PRESS."
    return Table("Fit statistics", caption, shown, statistics[["response", "model", *STATISTICS]])


def _details(inputs: ReportInputs) -> Iterator[Table]:
    """Gives every polynomial's tables. All but the main ones of the main polynomials go to the appendix."""
    main_keys = _main_keys(inputs)
    for response, main_label in inputs.polynomials.items():
        others = [label for label in polynomials_of(inputs.run, response) if label in inputs.labels(response)]
        for label in dict.fromkeys([main_label, *others]):
            for key, table in surface_tables(inputs.run, response, label).items():
                if key == "coding":
                    continue
                is_main = label == main_label and key in main_keys and not _is_long(key, table.rows)
                caption = f"{table.title}: {response}, model {label}."
                keys = {"response": response, "model": label}
                yield Table(table.heading, caption, table.rows, keys=keys, appendix=not is_main)


def _main_keys(inputs: ReportInputs) -> tuple[str, ...]:
    if inputs.brief:
        return ()
    if len(inputs.polynomials) == 1:
        return _MAIN_FOR_ONE_RESPONSE
    return _MAIN_FOR_A_FEW_RESPONSES


def _is_long(key: str, rows: pd.DataFrame) -> bool:
    if key == "equations" and len(rows["equation"][0]) > _LONG_EQUATION:
        return True
    return len(rows) > LONG_TABLE


def _residuals(inputs: ReportInputs, outlier_limits: pd.Series) -> Iterator[Figure]:
    """Draws the residuals of the main polynomials, but for those that fit exactly."""
    diagnostics = {
        inputs.with_unit(response): inputs.run.rows_of("diagnostics", response, label)
        for response, label in inputs.polynomials.items()
    }
    limits = dict(zip(diagnostics, outlier_limits, strict=True))
    panels = {title: rows for title, rows in list(diagnostics.items())[:MOST_PANELS] if rows["residual"].any()}
    if not panels:
        return
    caption = "Residuals of the polynomials: normal Q-Q plots"
    if not inputs.brief:
        caption += ", and against the prediction and the row. Dashed lines are the outlier limits"
    yield Figure("residuals", f"{caption}.", fits.residuals, (panels, limits, inputs.brief))
