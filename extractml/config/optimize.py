"""What the best conditions are, and where to look for them."""

from typing import Literal

from extractml.config.search import SearchSpec


class OptimizeSpec(SearchSpec):
    model: str | dict[str, str] = "best"
    """A model's label, `best`, or one of these per response."""
    method: Literal["auto", "ga", "foa", "ifoa"] = "auto"
