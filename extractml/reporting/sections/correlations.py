"""How the responses go together."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc

from extractml.arrays import Floats
from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Block, Column, NumberSheet, Paragraph, Table
from extractml.typeset.numbers import STARS_NOTE, fixed, p_phrase, stars
from extractml.typeset.spans import N, Text, italic, listed, rich

_MOST_NAMED_COLUMNS = 6  # with more, the columns are headed by the responses' symbols


def correlations(inputs: ReportInputs) -> Iterator[Block]:
    """Gives Pearson's r of each pair of responses over the rows, as the lower half of a matrix."""
    dataset = inputs.run.dataset
    names = [response.name for response in dataset.responses]
    found = {}
    for first, second in combinations(range(len(names)), 2):
        found[names[first], names[second]] = pearson(dataset.y[:, first], dataset.y[:, second])
    if all(np.isnan(r) for r, _, _ in found.values()):
        return
    rows = [(*pair, *figures) for pair, figures in found.items()]
    yield NumberSheet("Correlations", pd.DataFrame(rows, columns=["response", "other_response", "r", "p", "n"]))

    shown = inputs.shown
    if len(found) == 1:  # one number needs no table
        r, p, count = found[names[0], names[1]]
        figures = rich(italic("r"), f" = {fixed(r, 2)} (", p_phrase(p), ", ", N, f" = {count}).")
        yield Paragraph(rich("The correlation between ", listed(map(shown.in_sentence, names)), " was ", figures))
        return
    stub: list[Text] = [shown.name(name) for name in names]
    headers = stub
    if len(names) > _MOST_NAMED_COLUMNS:
        headers = [shown.symbol(name) for name in names]
        stub = [rich(shown.name(name), " (", shown.symbol(name), ")") for name in names]
    columns = [Column("Response", stub, "left")]
    for across, header in zip(names[:-1], headers, strict=False):
        cells = []
        for down in names:
            r, p, _ = found.get((across, down), (np.nan, np.nan, 0))
            cells.append("1" if across == down else fixed(r, 2) + stars(p))
        columns.append(Column(header, cells))
    counts = sorted({count for _, _, count in found.values()})
    size = N + " = " + " to ".join(dict.fromkeys(map(str, (counts[0], counts[-1])))) + " runs."
    caption = rich("Pearson’s correlation coefficients (", italic("r"), ") between the observed responses.")
    yield Table("correlations", caption, columns, [size, STARS_NOTE], priority=6)


def pearson(first: Floats, second: Floats) -> tuple[float, float, int]:
    """Gives r, its two-sided p-value and n, over the rows that have both values."""
    both = ~np.isnan(first + second)
    count = int(both.sum())
    if count < 3 or not np.ptp(first[both]) or not np.ptp(second[both]):
        return np.nan, np.nan, count
    r = float(np.corrcoef(first[both], second[both])[0, 1])
    return r, float(betainc((count - 2) / 2, 0.5, 1 - r**2)), count
