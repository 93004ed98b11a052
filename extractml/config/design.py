"""The plan of runs that `extractml design` writes."""

from extractml.config.base import Spec


class DesignSpec(Spec):
    type: str
