"""Makes the paper's text cite every table and figure, and all that the supplement holds, as journals demand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from extractml.typeset.blocks import Block, Equation, Figure, Heading, NumberSheet, Paragraph, Place, Table
from extractml.typeset.labels import mid_sentence
from extractml.typeset.numbering import Number, Numbering
from extractml.typeset.spans import Text, joined, listed, ref

_FIT = "details of the regression"
_NETWORKS = "details of the networks"
_TUNING = "the results of the tuning"
_IMPORTANCE = "the importance of the factors"
_ERRORS = "the errors in detail"

# What a block shows, by its key. A key may go on with a response, as `anova-tpc` does. Any other block goes by its
# caption. Those with one topic are cited together.
_TOPICS: dict[type, dict[str, str]] = {
    Table: {
        "predictions": "every model’s predictions",
        "descriptives": "a summary of the data",
        "correlations": "the correlations between the responses",
        "screening": "the tests of the effects",
        "level-means": "the mean response at each level",
        **dict.fromkeys(["anova", "coefficients", "fit_summary", "steps", "stationary_point"], _FIT),
        "comparison": "the accuracy of the models",
        "ranking": _ERRORS,
        "splits": _ERRORS,
        "training-times": "the training times",
        "tuning": _TUNING,
        **dict.fromkeys(["topologies", "networks-table", "weights", "scaling"], _NETWORKS),
        "importance": _IMPORTANCE,
        "alternatives": "alternative conditions",
        "confirmation-errors": "each model’s errors in these runs",
    },
    Figure: {
        "progress": "the progress by batch",
        "pareto": "the ranked effects",
        "half-normal": "the half-normal plot of the effects",
        "residuals": "the residuals",
        "predicted": "the predicted against the observed values",
        "regression": "the regression of a network’s predictions on the observations",
        "deviations": "the deviations of the single runs",
        "comparison": _ERRORS,
        "convergence": _TUNING,
        **dict.fromkeys(["hidden-sizes", "learning-curves", "networks"], _NETWORKS),
        "importance": _IMPORTANCE,
        "surface": "the response surfaces",
        "contour": "the contour plots",
        "profiles": "the predictions along single factors",
        "overlay": "the region that meets all the limits",
        "desirability": "the desirability",
        "pareto-front": "the trade-offs between the goals",
        "optimum-search": "the progress of the search",
    },
    Equation: {
        **dict.fromkeys(["rmse", "r2", "mae", "mre", "tic"], "the definitions of the measures of error"),
        "equation": "the fit in coded units",
        "actual": "the fit in actual units",
    },
}
_LONGEST_LISTED = 2  # of consecutive numbers; more are given as a range


def with_pointers(blocks: Sequence[Block]) -> list[Block]:
    """Ends each section's first paragraph with sentences that cite whatever of the section the text does not."""
    numbering = Numbering(blocks)
    texts = [block.text for block in blocks if isinstance(block, Paragraph) and block.place is Place.PAPER]
    cited = {part for text in texts for part in numbering.resolved(text) if isinstance(part, Number)}
    pointed: list[Block] = []
    for section in _sections(blocks):
        topics: dict[Place, dict[str, list[Number]]] = {Place.PAPER: {}, Place.SUPPLEMENT: {}}
        for block in section:
            number = numbering.of(block)
            if number and number not in cited and isinstance(block, Table | Figure | Equation):
                # A topic stands where its last block does, which keeps the figures' numbers in order.
                topic = _topic(block)
                topics[number.place][topic] = [*topics[number.place].pop(topic, []), number]
        sentences = joined(" ", [_in_the_paper(topics[Place.PAPER]), _in_the_supplement(topics[Place.SUPPLEMENT])])
        pointed += _with_sentences(section, sentences)
    return pointed


def _sections(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Cuts at the paper's headings. A section that only the supplement has goes with the one before it."""
    section: list[Block] = []
    heading_at = None
    for block in blocks:
        if isinstance(block, Heading):
            heading_at = len(section)
        elif heading_at is not None and _is_in_the_paper(block):
            yield section[:heading_at]
            section = section[heading_at:]
            heading_at = None
        section.append(block)
    yield section


def _is_in_the_paper(block: Block) -> bool:
    return not isinstance(block, Heading | NumberSheet) and block.place is Place.PAPER


def _topic(block: Table | Figure | Equation) -> str:
    """Says what a block shows. An equation of the paper has no topic, as it is part of its own sentence."""
    topics = _TOPICS[type(block)]
    known = topics.get(block.key) or topics.get(block.key.partition("-")[0], "")
    if isinstance(block, Equation):
        return known * (block.place is Place.SUPPLEMENT)
    first_clause = re.split(r"[.,:;](?:\s|$)", str(block.caption))[0]
    return known or "the " + mid_sentence(first_clause).removeprefix("the ")


def _in_the_paper(topics: dict[str, list[Number]]) -> Text:
    """Writes "Figure 4 shows the response surfaces, and Figure 5 the contour plots." """
    clauses: list[Text] = []
    for topic, numbers in topics.items():
        if not topic:
            continue
        verb = ""
        if not clauses:
            verb = " shows" if len(numbers) == 1 else " show"
        clauses.append(listed(ref(number.anchor) for number in numbers) + f"{verb} {topic}")
    if not clauses:
        return ""
    return joined(", and ", [joined(", ", clauses[:-1]), clauses[-1]]) + "."


def _in_the_supplement(topics: dict[str, list[Number]]) -> Text:
    """Writes "The supplement gives details of the networks (Tables S6–S8; Figure S4) and ..." """
    phrases = []
    for topic, numbers in topics.items():
        kinds = dict.fromkeys(number.kind for number in numbers)
        cited = [_numbers_text([number for number in numbers if number.kind == kind]) for kind in kinds]
        phrases.append(f"{topic} (" + joined("; ", cited) + ")")
    if not phrases:
        return ""
    return "The supplement gives " + listed(phrases) + "."


def _numbers_text(numbers: list[Number]) -> Text:
    """Cites blocks of one kind: "Table S1", "Figures S2 and S3" or "Eqs. S1–S5"."""
    first = numbers[0]
    if len(numbers) == 1 and first.kind != "Equation":
        return ref(first.anchor)
    spans = []
    for _, consecutive in groupby(enumerate(numbers), lambda entry: entry[1].count - entry[0]):
        counts = [f"{number.prefix}{number.count}" for _, number in consecutive]
        if len(counts) > _LONGEST_LISTED:
            counts = [f"{counts[0]}–{counts[-1]}"]
        spans += counts
    word = first.kind + "s"
    if first.kind == "Equation":
        word = "Eqs." if len(numbers) > 1 else "Eq."
    return f"{word}\u00a0" + listed(spans)


def _with_sentences(section: list[Block], sentences: Text) -> list[Block]:
    """Adds sentences to the paragraph with which a section opens in the paper, or makes them that paragraph."""
    if not sentences:
        return section
    at = next(index for index, block in enumerate(section) if _is_in_the_paper(block))
    first = section[at]
    if isinstance(first, Paragraph) and str(first.text).endswith("."):
        return [*section[:at], replace(first, text=first.text + " " + sentences), *section[at + 1 :]]
    return [*section[:at], Paragraph(sentences), *section[at:]]
