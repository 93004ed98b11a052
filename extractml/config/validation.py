"""How models are tried on rows that they have not seen."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from extractml.config.base import Spec


class ValidationSpec(Spec):
    scheme: Literal["auto", "leave-one-out", "kfold", "holdout", "none"] = "auto"
    """`auto` leaves one setting out at a time up to 60 settings, and uses k-fold above that, or where settings
    times factors pass 500."""
    folds: int = Field(5, ge=2, le=1000)
    repeats: int = Field(1, ge=1, le=1000)
    """How many times the k-fold or holdout split is drawn."""
    test_size: float = Field(0.25, gt=0)
    """Holdout: a fraction of the rows or, from 1 up, a number of rows."""
    validation_size: float = Field(0, ge=0)
    """Holdout: a further share, on which networks stop early."""
    cross_validate: bool = False
    """Holdout: also cross-validate as `auto` would, and rank the models by that. A holdout that is too small to rank
    them on is cross-validated in any case."""

    @model_validator(mode="before")
    @classmethod
    def _infer_scheme(cls, value: Any) -> Any:
        """Chooses the scheme that the given keys belong to: `folds: 4` alone does not mean leave-one-out."""
        if not isinstance(value, dict) or "scheme" in value:
            return value
        if value.keys() & {"test_size", "validation_size", "cross_validate"}:
            return value | {"scheme": "holdout"}
        if value.keys() & {"folds", "repeats"}:
            return value | {"scheme": "kfold"}
        return value | {"scheme": "auto"}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for size in (self.test_size, self.validation_size):
            if size > 1 and size != int(size):
                raise ValueError(f"{size} is neither a fraction below 1 nor a whole number of rows")
        return self
