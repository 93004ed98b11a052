"""The draft of the results: the paragraphs with which each subsection opens."""

from extractml.reporting.prose.comparison import comparison
from extractml.reporting.prose.effects import effects, screening
from extractml.reporting.prose.fit import fit
from extractml.reporting.prose.observed import observed
from extractml.reporting.prose.optimum import confirmation, optimum

__all__ = ["comparison", "confirmation", "effects", "fit", "observed", "optimum", "screening"]
