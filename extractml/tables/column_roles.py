"""The words by which a header tells its column's role.

`init` and the lab commands all take their vocabulary from here.
"""

import re


def _any_word(alternatives: str) -> re.Pattern[str]:
    """A pattern that finds one of the alternatives as a whole word. An underscore parts words too."""
    return re.compile(rf"(?i)(?<![^\W_])(?:{alternatives})(?![^\W_])")


# Replicates. "DPPH assay" may be a measurement, so an assay word needs a number after it or counts below it.
REPLICATE_WORDS = "rep|replicate|replication|repetition|repeat"
_ASSAY_WORDS = "assay|injection"
NUMBERED_REPLICATE_WORDS = f"{REPLICATE_WORDS}|{_ASSAY_WORDS}|trial|run|reading"
REPLICATE_COUNTER = _any_word(f"{REPLICATE_WORDS}|reps|replicates|{_ASSAY_WORDS}")

# Bookkeeping.
STUDY_BOOKKEEPING = re.compile(
    r"(?i)(?:(?:std|standard|run|exp(?:eriment)?|sample|test|trial|serial|sl?|sr|row|design)[ ._]*)"
    r"(?:order|n[o°]|nr|number|id|code|point|#)?s?\.?|n[o°]?\.?|nr\.?|number|order|id|#|index|column \d+|unnamed.*"
    r"|(?:point|space|pt|build)[ _]?type|centerpt|date|operator|analyst|notes?|comments?|remarks?"
)
BLOCK = re.compile(r"(?i)blocks?|blk")

# Factors and responses.
_SURE_SETTING_WORDS = "time|duration|temp|temperature|pressure|amplitude|frequency|speed|flow|dose|dosage|cycles"
# These are measured in some studies: reducing power, ethanol from a fermentation.
_LIKELY_SETTING_WORDS = "power|ratio|ph|solvent|size|conc|concentration|ethanol|methanol|enzyme"
SURE_SETTING = _any_word(_SURE_SETTING_WORDS)
SETTING = _any_word(f"{_SURE_SETTING_WORDS}|{_LIKELY_SETTING_WORDS}")
OUTCOME = _any_word(
    r"yield|recovery|purity|content|activity|capacity|efficiency|inhibition|score|rating|response|absorbance|area"
    r"|tpc|tfc|tac|dpph|abts|frap|orac|[ie]c_?50|y\d?|r\d"
)
LESS_IS_BETTER = _any_word(
    "[iesl][cd][ _]?(?:50|₅₀|90)|mic|mbc|cost|energy|consumption|loss|degradation|impurit(?:y|ies)|toxicity|turbidity"
    "|browning|hmf|pdi|polydispersity|peroxide[ _]value|acid[ _]value"
)
