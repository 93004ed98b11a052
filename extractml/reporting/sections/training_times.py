"""How long each model took to train."""

from collections.abc import Iterator

import pandas as pd

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.wording import models_note
from extractml.typeset.blocks import Block, Column, Table
from extractml.typeset.numbers import number


def training_times(inputs: ReportInputs) -> Iterator[Block]:
    """Gives the time of one fit, as papers do that compare learners on a test set."""
    run = inputs.run
    if run.config.validation.scheme != "holdout":
        return
    seconds = pd.DataFrame([run.seconds_per_fit(response) for response in inputs.responses]).mean().dropna()
    labels = [label for label in run.config.models if label in seconds and not inputs.family(label).is_baseline]
    if len(labels) < 2:
        return
    columns = [Column("Model", ["Training time (s)"], "left")]
    columns += [Column(inputs.shown.model(label), [number(seconds[label], 2)], "centre") for label in labels]
    notes = ["The mean time of one fit, with its tuning, on one processor core.", models_note(inputs, labels)]
    yield Table("training-times", "Training time of each model.", columns, notes, priority=7)
