"""The results' account of what was measured."""

from collections.abc import Iterator

import numpy as np

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.wording import opening, paragraph
from extractml.typeset.blocks import Paragraph
from extractml.typeset.spans import Rich, Text, listed, rich, see

_MOST_RANGES = 12
_MOST_WITH_RUNS = 4  # with more responses, the runs of the extremes are left to the table


def observed(inputs: ReportInputs) -> Iterator[Paragraph]:
    """Gives each response's range."""
    yield from paragraph(_ranges(inputs))


def _ranges(inputs: ReportInputs) -> Iterator[Text]:
    across = f"Across the {len(inputs.run.dataset.rows):,} runs" + see("design")
    first, *others = inputs.responses[:_MOST_RANGES]
    ranges = [f"{inputs.shown.in_sentence(first)} ranged " + _range(inputs, first)]
    ranges += [f"{inputs.shown.in_sentence(response)} " + _range(inputs, response) for response in others]
    yield opening(across + ", " + listed(ranges) + ".")


def _range(inputs: ReportInputs, response: str) -> Rich:
    data = inputs.run.dataset.data(response)
    ends = []
    for position in (int(np.argmin(data.y)), int(np.argmax(data.y))):
        value = inputs.measured(response, data.y[position])
        if len(inputs.responses) <= _MOST_WITH_RUNS:
            ends.append(inputs.shown.quantity(response, value) + f" (run {data.rows[position]})")
        elif ends:
            ends.append(inputs.shown.quantity(response, value))
        else:
            ends.append(rich(value))
    return "from " + ends[0] + " to " + ends[1]
