"""Checks that the names which one part of a config uses are defined in another."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import cast

from extractml.config.base import KeyFault, require
from extractml.config.dataset import FactorSpec
from extractml.config.models.families import ModelSpec, family_of
from extractml.config.models.polynomial import RsmSpec
from extractml.config.optimize import OptimizeSpec
from extractml.errors import argument_named

_RESERVED_LABELS = ("best", "all")


@dataclass(frozen=True)
class References:
    """What a config defines and refers to. A part that cannot be read is None, and nothing is checked against it."""

    factors: dict[str, FactorSpec | None] | None
    responses: Collection[str] | None
    models: dict[str, ModelSpec | None] | None

    def faults(self) -> Iterator[KeyFault]:
        """The faults of the names in `responses` and `models`."""
        yield from self._in_responses()
        for label, spec in (self.models or {}).items():
            yield from self._in_model(label, spec)

    def _in_responses(self) -> Iterator[KeyFault]:
        modelled = self._modelled_responses()
        for name in self.responses or ():
            if name in (self.factors or ()):
                yield KeyFault("this is a factor too; a column is one or the other", "responses", name)
            elif modelled is not None and name not in modelled:
                yield KeyFault("no model lists this response; give it one, or leave it out", "responses", name)

    def _modelled_responses(self) -> set[str] | None:
        """The responses that models list; None if a model takes them all, or may have been meant to list more."""
        if self.models is None or self.responses is None:
            return None
        listed: set[str] = set()
        for spec in self.models.values():
            if spec is None or spec.responses is None:
                return None
            listed.update(spec.responses)
        if not listed.issubset(self.responses):
            return None
        return listed

    def _in_model(self, label: str, spec: ModelSpec | None) -> Iterator[KeyFault]:
        if label in _RESERVED_LABELS:
            message = f"{argument_named('model')} gives '{label}' a meaning of its own; choose another label"
            yield KeyFault(message, "models", label)
        if spec is None or self.responses is None:
            return
        for name in spec.responses or ():
            yield from _caught(require, name, self.responses, "response", "models", label, "responses")
        if self.factors is not None and family_of(spec).is_response_surface:
            for part in _term_by_term(cast(RsmSpec, spec)):
                yield from _caught(part.check_terms, self._factor_specs(), self.responses, "models", label, "terms")

    def in_optimize(self, part: OptimizeSpec) -> Iterator[KeyFault]:
        """The first fault of the names in `optimize`, or in a part of it."""
        responses = self.responses or ()
        for fault in _caught(part.check_names, self._factor_specs(), responses, self.models or ()):
            if self._can_be_known(fault):
                yield fault

    def _can_be_known(self, fault: KeyFault) -> bool:
        """Whether all that a fault below `optimize` rests on could be read."""
        _, key, *below = fault.path
        if key == "model":
            names_a_response = bool(below)
            return self.responses is not None and (names_a_response or self.models is not None)
        if self.factors is None or (key == "goals" and self.responses is None):
            return False
        unreadable = [name for name, spec in self.factors.items() if spec is None]
        return not below or below[0] not in unreadable

    def _factor_specs(self) -> dict[str, FactorSpec]:
        """A factor that cannot be read counts as numeric, which every reference accepts."""
        return {name: spec or FactorSpec.model_validate({}) for name, spec in (self.factors or {}).items()}


def _term_by_term(spec: RsmSpec) -> Iterator[RsmSpec]:
    """Copies of the spec with one term each, since a check stops at its first fault."""
    if isinstance(spec.terms, dict):
        for response, terms in spec.terms.items():
            yield spec.model_copy(update={"terms": {response: ()}})
            for term in terms:
                yield spec.model_copy(update={"terms": {response: (term,)}})
    else:
        for term in spec.terms or ():
            yield spec.model_copy(update={"terms": (term,)})


def _caught(check: Callable[..., None], *arguments: object) -> Iterator[KeyFault]:
    """The fault that a check raises, if any."""
    try:
        check(*arguments)
    except KeyFault as fault:
        yield fault
