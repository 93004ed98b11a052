"""What the specs of all model families share."""

from typing import Annotated, Literal

from extractml.config.base import Spec, one_or_more

Normalization = Literal["coded", "minmax", "minmax-01", "zscore", "none"]


class FamilySpec(Spec):
    family: str
    responses: Annotated[tuple[str, ...], one_or_more(str)] | None = None
    """The responses that this model is fitted to. Default: all."""
    normalization: Normalization | None = None
    """Overrides the config's normalization."""

    @property
    def has_slow_search(self) -> bool:
        """Whether each fit runs a search that is slow even on a small table."""
        return False


class MeanSpec(FamilySpec):
    """The baseline that any model has to beat."""

    family: Literal["mean"]
