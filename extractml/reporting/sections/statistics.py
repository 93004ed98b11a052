"""The report's sections on the design, the response surface and the comparison of models."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from extractml.errors import listing
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.figures import fits
from extractml.reporting.blocks import MOST_PANELS, Block, Figure, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.anova_tables import STATISTICS, screening_sections, surface_notes, surface_sections
from extractml.results.comparison import by_split, ranked, verdict_with_remark
from extractml.results.model_choice import polynomials_of
from extractml.validation.verdicts import METHOD

_LONG = 70  # rows
# With one response these stand in the text; with more, only the first three do.
_MAIN = ("ANOVA", "Equations", "Coefficients", "Fit summary", "Stationary point", "Steps")


def design(inputs: ReportInputs) -> Iterator[Block]:
    run, dataset = inputs.run, inputs.run.dataset
    figures = {}
    for column, response in enumerate(dataset.responses):
        figures[f"{response.name} observed"] = dataset.y[:, column]
        if not np.isnan(dataset.sd[:, column]).all():
            figures[f"{response.name} SD"] = dataset.sd[:, column]
        if curve := inputs.curves.get(response.name):
            figures[f"{response.name} predicted"] = curve.model.predict(dataset.x, dataset.blocks)
    settings = factor_frame(dataset.factors, dataset.x).rename(columns=inputs.with_unit)
    blocks = {"block": np.array(dataset.block_names)[dataset.blocks]} if dataset.block_names else {}
    table = join_columns(settings, {"row": dataset.rows, **blocks}, dict(figures))
    text = f"The study has {len(table):,} runs at {len(np.unique(dataset.x, axis=0)):,} different settings."
    if run.config.dataset and (excluded := run.config.dataset.exclude_rows):
        text += f" These rows of the table were excluded: {listing(excluded, 1000)}."
    if len(dataset.pending):
        text += f" Runs still pending: {len(dataset.pending)}."
    yield Paragraph(text)
    caption = "The design, with observed values and the predictions of the models fitted to all runs."
    yield Table("Design", caption, table, appendix=len(table) > _LONG or inputs.brief)
    for name in inputs.responses:
        for title, rows in screening_sections(run, name).items():
            yield Table(title, f"{title} for {name}.", rows, keys={"response": name}, appendix=inputs.brief)


def response_surface(inputs: ReportInputs) -> Iterator[Block]:
    run, surfaces = inputs.run, inputs.surfaces
    if not surfaces:
        return
    yield Paragraph(" ".join(dict.fromkeys(note for pair in surfaces.items() for note in surface_notes(run, *pair))))
    if len(coding := surface_sections(run, *next(iter(surfaces.items()))).get("Coding", pd.DataFrame())):
        yield Table("Coding", "The coding of the factors.", coding)
    statistics = pd.concat(
        [run.rows_of("statistics", *pair).assign(response=pair[0], model=pair[1]) for pair in surfaces.items()]
    )
    names = ["response", "model", "r2", "adjusted_r2", "predicted_r2", "press", "sd", "cv_pct", "adequate_precision"]
    shown = statistics[names].rename(columns={name: STATISTICS[name] for name in ("press", "cv_pct")})
    caption = "Fit statistics. Predicted R² is the textbook one, from PRESS."
    yield Table("Fit statistics", caption, shown, statistics[["response", "model", *STATISTICS]])
    main = () if inputs.brief else _MAIN if len(surfaces) == 1 else _MAIN[:3]
    details = list(_details(inputs, main))
    yield from (table for table in details if not table.appendix)
    panels = {inputs.with_unit(name): run.rows_of("diagnostics", name, label) for name, label in surfaces.items()}
    limits = dict(zip(panels, statistics["outlier_limit"], strict=True))
    caption = "Residuals of the polynomials: normal Q-Q plots" + (
        "." if inputs.brief else ", and against the prediction and the row. Dashed lines are the outlier limits."
    )
    if panels := {label: rows for label, rows in list(panels.items())[:MOST_PANELS] if rows["residual"].any()}:
        yield Figure("residuals", caption, fits.residuals, (panels, limits, inputs.brief))
    yield from (table for table in details if table.appendix)


def _details(inputs: ReportInputs, main: tuple[str, ...]) -> Iterator[Table]:
    """Every polynomial's tables. All but the `main` ones of the main polynomials go to the appendix."""
    run = inputs.run
    for response, chosen in inputs.surfaces.items():
        others = [label for label in polynomials_of(run, response) if label in inputs.labels(response)]
        for label in dict.fromkeys([chosen, *others]):
            keys = {"response": response, "model": label}
            for title, rows in surface_sections(run, response, label).items():
                sheet = title.partition(" (")[0]
                long = len(rows) > _LONG or (sheet == "Equations" and len(rows["equation"][0]) > 1500)
                away = label != chosen or sheet not in main or long
                if sheet != "Coding":
                    yield Table(sheet, f"{title}: {response}, model {label}.", rows, None, keys, away)


def comparison(inputs: ReportInputs) -> Iterator[Block]:
    run = inputs.run
    table = pd.concat([ranked([run], response) for response in inputs.responses], ignore_index=True)
    columns = ["response", "model", "rmse", "r2", "mae", "mre_pct", "tic", "train_r2", "verdict"]
    shown = table[columns].assign(verdict=verdict_with_remark(table))
    schemes = listing(dict.fromkeys(run.manifest["validation"].values()))
    validated = table["rank"].notna().any()
    caption = f"The models' errors on runs that they had not seen ({schemes}), and their training R². {METHOD}"
    yield Table(
        "Comparison",
        caption if validated else "The models' training fit; none was validated.",
        shown.dropna(axis=1, how="all"),
        table,
    )
    splits = by_split(run).drop(columns=["run", "status"])
    brief = splits[["response", "model", "split", "n", "r2", "rmse", "mae", "max_error", "mre_pct", "sep_pct"]]
    away = run.config.validation.scheme != "holdout" or len(splits) > _LONG / 2
    yield Table("Errors by split", "Errors on each split.", brief, splits, appendix=away)
    rows = {inputs.with_unit(name): part.dropna(subset="rank") for name, part in table.groupby("response", sort=False)}
    if rows := {label: part for label, part in list(rows.items())[:MOST_PANELS] if len(part) > 1}:
        caption = "Held-out and training error. A short training bar beside a long held-out one means overfitting."
        yield Figure("comparison", caption, fits.comparison, (rows,))
    pairs = list(inputs.choice.labels.items())
    if len(pairs) == 1 and not inputs.follows_one:
        pairs = [
            (pairs[0][0], label)
            for label in table["model"]
            if label in run.labels(pairs[0][0]) and (run.config.models[label].family != "mean" or label == pairs[0][1])
        ]
    panels = {
        (inputs.with_unit(name), label): run.rows_of("predictions", name, label) for name, label in pairs[:MOST_PANELS]
    }
    yield Figure("predicted-observed", "Predicted against observed values.", fits.parity, (panels,))
