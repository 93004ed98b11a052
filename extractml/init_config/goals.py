"""The goal that a response's name suggests."""

import re

from extractml.tables.column_roles import any_word
from extractml.tables.layout.header_names import Header

# The less of an extract it takes, the better, whatever the assay is called.
_POTENCY = any_word("[iesl][cd][ _]?(?:50|₅₀|90)|mic|mbc")
_LESS_IS_BETTER = any_word(
    "cost|energy|consumption|loss|degradation|impurit(?:y|ies)|toxicity|turbidity|browning|hmf|pdi|polydispersity"
    "|peroxide[ _]value|acid[ _]value"
)
_MORE_IS_BETTER = any_word(
    r"yields?|recovery|purity|efficiency|inhibition|scavenging|removal|rendimi?ento|\w*(?:得率|提取率|产率)"
)
# Properties whose best value depends on the product: a gum should be viscous, and a juice should not.
_EITHER_WAY = any_word(
    r"viscosity|viscosidade?|\w*[黏粘]度|ph|acidity|moisture|water[ _]activity|aw|(?<!optical[ _])density|conductivity"
    r"|colou?r|lightness|hue|chroma|[Lab]\*|Δ[ELab]|hardness|firmness|texture|size|diameter|zeta"
    "|(?:molecular|equivalent)[ _](?:weight|mass)|esterification|time|temperature"
)
# What an extraction is run for, unless one of the words above says what it is an amount of.
_WANTED_AMOUNT = any_word(
    r"content|activity|capacity|tpc|tfc|tac|dpph|abts|frap|orac|(?:(?:poly)?phenol|flavon|anthocyan|caroten|\w*含量)\w*"
)


def guess_goal(response: str) -> tuple[str, str]:
    """The goal for a response of this name, and a comment for the config wherever the name does not settle it."""
    if _POTENCY.search(response):
        return "minimize", ""
    less = _end_of_last(_LESS_IS_BETTER, response)
    more = _end_of_last(_MORE_IS_BETTER, response)
    # The last word says what is measured: a yield loss is a loss, and an energy efficiency is an efficiency.
    if less > more:
        return "minimize", ""
    if more:
        return "maximize", ""
    if _EITHER_WAY.search(Header(response).stem):
        return "none", "check this: it may be wanted high or low; to optimize it, write maximize or minimize"
    if _WANTED_AMOUNT.search(response):
        return "maximize", ""
    return "maximize", "check this: its name does not tell whether more is better"


def _end_of_last(words: re.Pattern[str], name: str) -> int:
    """Where the last of these words ends, before any `per`, as in `cost per yield`. 0 if there is none."""
    quantity = any_word("per").split(name)[0]
    return max((found.end() for found in words.finditer(quantity)), default=0)
