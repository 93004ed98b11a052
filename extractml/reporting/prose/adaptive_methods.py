"""The methods' account of runs that were chosen batch by batch."""

from collections.abc import Iterator

import numpy as np

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import paragraph
from extractml.text import in_words
from extractml.typeset.blocks import Block
from extractml.typeset.spans import Text, listed, rich


def adaptive_methods(inputs: ReportInputs) -> Iterator[Block]:
    """Says how an adaptive study's runs were chosen, or that a study had follow-up batches."""
    yield from paragraph(_sentences(inputs))


def _sentences(inputs: ReportInputs) -> Iterator[Text]:
    dataset = inputs.run.dataset
    sizes = np.bincount(dataset.blocks).tolist()
    if dataset.batched:
        yield rich(f"The runs were made in {in_words(len(sizes))} batches, of ", listed(map(str, sizes)), " runs.")
        yield "Shifts between the batches were included in the models, and predictions refer to the average batch."
    if inputs.run.config.is_adaptive:
        yield (
            f"The study was sequential, with a budget of {inputs.run.config.budget} runs, "
            "and began with a Bayesian I-optimal design."
        )
        yield rich(
            "For each later batch, a Gaussian process",
            cite("rasmussen-williams"),
            " was fitted to all results so far, and the runs were chosen for the largest knowledge gradient",
            cite("frazier"),
            ", that is, the expected improvement in the conditions that would be recommended afterwards.",
        )
