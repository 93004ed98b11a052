"""Every finding's code with its meaning, by topic. The manual's list is made from it."""

from extractml.findings.catalogue import (
    confirmation,
    design,
    files,
    fit,
    lab,
    optimum,
    scales,
    surface,
    table,
    validation,
)
from extractml.findings.meaning import Meaning

TOPICS: dict[str, tuple[Meaning, ...]] = {
    topic.TITLE: topic.MEANINGS
    for topic in (table, design, scales, fit, validation, surface, optimum, confirmation, files, lab)
}
CATALOGUE = {meaning.code: meaning for meanings in TOPICS.values() for meaning in meanings}
