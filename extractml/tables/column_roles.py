"""The words by which a header tells its column's role.

`init` and the lab commands all take their vocabulary from here.
"""

import re


def any_word(alternatives: str) -> re.Pattern[str]:
    """A pattern that finds one of the alternatives as a whole word. An underscore parts words too."""
    return re.compile(rf"(?i)(?<![^\W_])(?:{alternatives})(?![^\W_])")


# Replicates. "DPPH assay" may be a measurement, so an assay word needs a number after it or counts below it.
REPLICATE_WORDS = (
    "rep|replicate|replication|repetition|repeat|r[eé]plica(?:ta)?|repetici[oó]n|repeti[cç][aã]o|重复|平行"
    "|ulangan|replikasi|pengulangan|tekrar|tekerrür|paralel|répétition|wiederholung"
)
_ASSAY_WORDS = "assay|injection"
NUMBERED_REPLICATE_WORDS = f"{REPLICATE_WORDS}|{_ASSAY_WORDS}|trial|run|reading"
REPLICATE_COUNTER = any_word(f"{REPLICATE_WORDS}|reps|replicates|{_ASSAY_WORDS}")

# Bookkeeping.
STUDY_BOOKKEEPING = re.compile(
    r"(?i)(?:(?:std|standard|run|exp(?:eriment)?|sample|test|trial|serial|sl|s(?=[ ._]*n[or°])|sr|row|design)[ ._]*)"
    r"(?:order|run|n[o°]|nr|number|id|code|point|#)?s?\.?|n[o°]?\.?|nr\.?|number|order|id|#|index|column \d+|unnamed.*"
    r"|(?:point|space|pt|build)[ _]?type|centerpt|date|operator|analyst|notes?|comments?|remarks?|dummy.*"
    r"|(?:corrida|ensa[yi]o|experimento|orde[nm]|tratamiento|tratamento)s?"
    r"|orde[nm] ?(?:de |da )?(?:corrida|est|pad|ens).*"
    r"|fecha|data|(?:试验|实验|序|编)号|(?:标准|运行)序|备注"
)
# A column of an array to which no factor was given.
DUMMY = re.compile(
    any_word("dummy|blank|empty|vacant|unassigned|fictici[ao]|fictícia|fantasma|inerte|vac[ií][ao]|vazi[ao]").pattern
    + r"|空[列白]|虚拟|误差列|^(?:dv?|dummy)\d+$"
)
SAMPLE = re.compile(r"(?i)samples?|tratami?entos?")  # may number the runs, or be the material that was varied
BLOCK = re.compile(r"(?i)(?:blocks?|blk|bloques?|blocos?|blocs?|区组)(?:[ ._]*(?:n[o°]\.?|number))?")
# A day or a batch is a block, unless it was varied on purpose.
OCCASION = re.compile(r"(?i)(?:day|d[ií]a|jour|tag|giorno|batch|lote?|session|天|日|日期|批次?)(?:[ ._]*n[o°]\.?)?")
FOLLOW_UP = re.compile(r"follow-up \d+")  # the cells by which our run sheets mark later batches
WHOLE_PLOT = re.compile(r"(?i)wp|(?:whole|main)[ _-]?plots?|parcela(?: principal| completa)?|整区|主区")
# What was calculated, in other languages than those that `Header.derived` knows. DE and DP are SDs only in capitals.
CALCULATED = re.compile(
    any_word(
        r"predich[oa]s?|predit[oa]s?|previst[oa]s?|ajustad[oa]s?|estimad[oa]s?|calculad[oa]s?|res[ií]duos?$"
        r"|desv(?:iaci[oó]n|io)?|erro|s/n|snra?\d?|(?-i:D\.?[EP])\.?$"
    ).pattern
    + "|预测|拟合|残差|标准偏?差|标准误|误差|信噪比|^±$"
)
# A header that leaves it to the numbers whether its column is the SD of the one before it.
MAYBE_SPREAD = re.compile(r"(?i)(?:^column \d+|(?<![^\W_])(?:std?|d\.?s|e\.?[ep]|desv\w*|dev|err|σ)|^s|±|\+/-)\.?$")

# Factors and responses.
_SURE_SETTING_WORDS = "time|duration|temp|temperature|pressure|amplitude|frequency|speed|flow|dose|dosage|cycles"
# These are measured in some studies: reducing power, ethanol from a fermentation.
_LIKELY_SETTING_WORDS = "power|ratio|ph|solvent|size|conc|concentration|ethanol|methanol|enzyme"
SURE_SETTING = any_word(_SURE_SETTING_WORDS)
SETTING = any_word(f"{_SURE_SETTING_WORDS}|{_LIKELY_SETTING_WORDS}")
MEASURED_INPUT = any_word("initial|inicial|ambient|ambiente|room|covariate|covariable|covari[aá]vel|humidity")
TIME = re.compile(any_word("t|time|tiempo|tempo|temps|zeit").pattern + "|时间")
OUTCOME = any_word(
    r"yield|recovery|purity|content|activity|capacity|efficiency|inhibition|score|rating|response|absorbance|area"
    r"|rendimi?ento|respuesta|resposta|\w*(?:得率|提取率|产率|含量)|tpc|tfc|tac|dpph|abts|frap|orac|[ie]c_?50|y\d?|r\d"
)
RAW_READING = re.compile(
    any_word(
        r"abs\d?|absorb[aâ]nc(?:e|ia)|od\d*|a\d{3}|area|mass|weight|wt|[mw]\d|tare|flask|dish|vial|volume|dilution"
        r"|peso|mass?a|tara|volumen|diluci[oó]n|dilui[cç][aã]o|(?:extract|extracto|extrato|sample|muestra|amostra)$"
        r"|absorbansi?|berat|bobot|ağırlı[kğ]ı?|kütle(?:si)?|dara"
    ).pattern
    + "|吸光[度值]|质量$|重量|峰面积|体积"
)
