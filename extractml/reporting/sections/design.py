"""The table of the design, with what was measured and predicted in each row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.reporting.coding import CodedFactor, coded_factors
from extractml.reporting.inputs import ReportInputs
from extractml.reporting.wording import models_note, signed, symbols_note
from extractml.text import with_unit
from extractml.typeset.blocks import Block, Column, NumberSheet, Paragraph, Place, Table
from extractml.typeset.frames import number_cells
from extractml.typeset.spans import Text, joined, listed, rich
from extractml.typeset.table_layout import fits_the_page

_MOST_PAPER_ROWS = 70  # a longer table would break up the text
_MOST_SUPPLEMENT_ROWS = 600  # a longer one is for Excel
_MOST_CODED_LEVELS = 7  # a factor with more was not set to coded levels
_MISSING = "–"

_Pair = tuple[str, str]  # a response and a model's label


def design(inputs: ReportInputs) -> Iterator[Block]:
    """Shows every row with as many models' predictions as fit across the page. The supplement has the others."""
    run = inputs.run
    dataset = run.dataset
    if len(dataset.pending):
        yield Paragraph(f"Runs still pending: {len(dataset.pending)}.", Place.HTML)
    chosen = list(inputs.choice.labels.items())
    printed = list(inputs.polynomials.items())
    compared = [pair for pair in inputs.shown_models if not inputs.family(pair[1]).is_baseline]
    predictions = {pair: run.model(*pair).predict(dataset.x, dataset.blocks) for pair in {*compared, *chosen, *printed}}
    yield NumberSheet("Design", _numbers(inputs, predictions, compared))

    layout = _DesignTable(inputs, coded_factors(inputs), predictions)
    if len(dataset.x) > _MOST_SUPPLEMENT_ROWS:
        yield replace(layout.table(chosen), place=Place.HTML)
        return
    if len(dataset.x) > _MOST_PAPER_ROWS:
        # Each further part of so long a table would take many pages. Excel has every model's predictions.
        fitting = filter(fits_the_page, map(layout.table, (compared, chosen)))
        yield replace(next(fitting, None) or layout.table([]), place=Place.SUPPLEMENT)
        return
    choices = [compared, list(dict.fromkeys(printed + chosen)), printed or chosen, []]
    if inputs.screening:
        choices = [[]]  # its answer is the effects, and no prediction
    for pairs in choices:
        table = layout.table(pairs)
        if fits_the_page(table):
            break
    else:
        table = replace(layout, uses_symbols=True).table([])
    yield table
    if set(pairs) >= set(compared):
        return
    caption = "Observed values and every model’s predictions."
    yield replace(layout.table(compared, False), key="predictions", caption=caption, place=Place.SUPPLEMENT)


@dataclass(frozen=True)
class _DesignTable:
    """Lays out the design with any of the models' predictions."""

    inputs: ReportInputs
    factors: list[CodedFactor]
    predictions: dict[_Pair, Floats]
    uses_symbols: bool = False  # for the responses too, which makes their columns narrow

    def table(self, pairs: list[_Pair], with_settings: bool = True) -> Table:
        dataset = self.inputs.run.dataset
        columns = [Column("Run", list(map(str, dataset.rows)))]
        if with_settings:
            columns += self._settings()
        for index, response in enumerate(dataset.responses):
            labels = [label for name, label in pairs if name == response.name]
            columns += self._outcomes(index, labels)
        caption = "Experimental design and observed responses."
        if pairs:
            names = listed(dict.fromkeys(self.inputs.shown.model(label) for _, label in pairs))
            caption = f"Experimental design, with the observed responses and those predicted by {names}."
        return Table("design", caption, columns, list(self._notes(pairs, with_settings)), priority=1)

    def _settings(self) -> Iterator[Column]:
        dataset = self.inputs.run.dataset
        shown = self.inputs.shown
        if dataset.block_names:
            yield Column("Block", [dataset.block_names[block] for block in dataset.blocks], "centre")
        if dataset.whole_plots is not None:
            yield Column("Whole plot", list(map(str, np.unique(dataset.whole_plots, return_inverse=True)[1] + 1)))
        group = "Factors" if len(self.factors) > 1 else ""
        for each in self.factors:
            name = each.factor.name
            header = shown.symbol(name) + shown.bracketed_unit(name)
            if each.factor.categorical:
                yield Column(header, list(map(each.level, each.values)), "left", group)
                continue
            cells = number_cells(each.values)
            if _shows_codes(each):
                codes = each.nominal(each.values)
                cells = [f"{each.level(at)} ({signed(code)})" for at, code in zip(each.values, codes, strict=True)]
            yield Column(header, cells, "decimal", group)

    def _outcomes(self, index: int, labels: list[str]) -> Iterator[Column]:
        inputs = self.inputs
        dataset = inputs.run.dataset
        response = dataset.responses[index].name
        observed: list[Text] = []
        for mean, sd in zip(dataset.y[:, index], dataset.sd[:, index], strict=True):
            cell = inputs.measured(response, mean) or _MISSING
            if not np.isnan(sd + mean):
                cell = cell + " ± " + inputs.measured(response, sd)
            observed.append(cell)
        title = inputs.shown.with_unit(response)
        if self.uses_symbols:
            title = inputs.shown.symbol(response)
        if not labels:
            yield Column(title, observed)
            return
        yield Column("Observed", observed, group=title)
        for label in labels:
            cells = [inputs.written(response, value) for value in self.predictions[response, label]]
            yield Column(inputs.shown.model(label), cells, group=title)

    def _notes(self, pairs: list[_Pair], with_settings: bool) -> Iterator[Text]:
        dataset = self.inputs.run.dataset
        if with_settings:
            yield symbols_note(self.inputs)
            if self.uses_symbols:
                shown = self.inputs.shown
                names = [response.name for response in dataset.responses]
                meanings = [
                    rich(shown.symbol(name), ", ", shown.in_sentence(name), shown.bracketed_unit(name))
                    for name in names
                ]
                yield joined("; ", meanings) + "."
            if any(map(_shows_codes, self.factors)):
                yield "Coded levels are in brackets."
        if not np.isnan(dataset.sd).all():
            yield "Observed values are means ± SD."
        if np.isnan(dataset.y).any():
            yield f"{_MISSING}, not measured."
        if pairs:
            yield "Predictions are those of the models fitted to all runs."
            yield models_note(self.inputs, [label for _, label in pairs])


def _shows_codes(each: CodedFactor) -> bool:
    return each.is_planned_number and not each.factor.only_coded and len(each.levels) <= _MOST_CODED_LEVELS


def _numbers(inputs: ReportInputs, predictions: dict[_Pair, Floats], compared: list[_Pair]) -> pd.DataFrame:
    """Lays out each row's number, block and setting, and then each response as observed and as predicted."""
    dataset = inputs.run.dataset
    headers = {factor.name: with_unit(factor.name, factor.unit) for factor in dataset.factors}
    settings = factor_frame(dataset.factors, dataset.x).rename(columns=headers)
    outcomes = {}
    for column, response in enumerate(dataset.responses):
        outcomes[f"{response.name} observed"] = dataset.y[:, column]
        if not np.isnan(dataset.sd[:, column]).all():
            outcomes[f"{response.name} SD"] = dataset.sd[:, column]
        if response.name in inputs.choice.labels:
            outcomes[f"{response.name} predicted"] = predictions[response.name, inputs.choice.labels[response.name]]
    for name, label in compared:
        outcomes[f"{name} by {label}"] = predictions[name, label]
    blocks = {}
    if dataset.block_names:
        blocks["block"] = np.array(dataset.block_names)[dataset.blocks]
    return join_columns(settings, {"row": dataset.rows, **blocks}, dict(outcomes))
