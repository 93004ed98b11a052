"""Refuses new settings at which a study's models mean nothing."""

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.errors import InputError
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, blend_total, has_other_total


def refuse_impossible_settings(factors: tuple[Factor, ...], study_x: Floats, x: Floats, rows: Ints | None) -> None:
    """Refuses a value that its factor's scale cannot take, and a blend with another total than the study's.

    Args:
        factors: The study's factors.
        study_x: The study's own settings.
        x: The new settings, in actual units.
        rows: Their numbers in the table; None for a single setting that comes from no table.
    """
    refuse_values_off_scale(factors, x, rows)
    blend = blend_columns(factors, study_x)
    if not len(blend):
        return
    refused = has_other_total(x, blend, study_x)
    if refused.any():
        first = int(refused.argmax())
        components = " + ".join(factors[column].name for column in blend)
        message = (
            f"{components} is {x[first, blend].sum():g}, but in the study's blends it is "
            f"{blend_total(study_x, blend):g}. Give shares with that total."
        )
        raise _error(message, first, rows)


def refuse_values_off_scale(factors: tuple[Factor, ...], x: Floats, rows: Ints | None) -> None:
    """Refuses 0 or less for a factor that is modelled as its logarithm or reciprocal."""
    for column, factor in enumerate(factors):
        refused = np.isnan(factor.to_scale(x[:, column]))
        if refused.any():
            first = int(refused.argmax())
            key = f"factors.{factor.name}.scale"
            message = (
                f"{factor.name} is {x[first, column]:g}, but it is modelled as {factor.name_on_scale()}, which takes "
                f"only values above 0. Change the value, or make the factor's `scale` linear."
            )
            raise _error(message, first, rows, key)


def _error(message: str, position: int, rows: Ints | None, key: str | None = None) -> InputError:
    if rows is None:
        return InputError(message, key=key)
    row = int(rows[position])
    return InputError(f"In row {row}, {message}", key=key, row=row)
