"""The signs and words by which researchers name a factor's levels, such as -1, +α, Low or Level 2."""

import math
import re
import unicodedata
from collections.abc import Sequence

from extractml.tables.syntax.grammar import leading_number, mark_of

FARTHEST_CODE = 4  # no design's axial runs lie beyond
AXIAL = math.inf  # the code of +α, whose size only the runs can tell

# The patterns are for text without case, accents and spaces.
LEVEL_WORD = r"levels?|lvl|nivel(?:es)?|niveis|niveaux?|stufen?|水平"
_FILLER = re.compile(rf"{LEVEL_WORD}|coded?|actual|values?|valor|point|punto|ponto|limite?|setting|值|点|[.:]$")
_SIGNED = r"[+-]?(?:\d(?:[.,]\d+)?|α|a|alpha|alfa|√\d)"
_WORDS = {
    -1.0: r"-|low(?:er)?|lo|baj[oa]|baix[oa]|inferior|bas|niedrig|低|下",
    0.0: r"mid(?:dle)?|med(?:ium|i[oa])|cent(?:er|re|ral|ro)|intermedi(?:ate|o|ario)|base|zero|moyen|mittel|中心?|零",
    1.0: r"\+|high(?:er)?|hi|upper|alt[oa]|superior|haut|hoch|高|上",
}
_EXTREMES = {-1.0: r"min(?:imum|im[oa])?|最小", 1.0: r"max(?:imum|im[oa])?|最大"}
_ABSENT_AND_PRESENT = {
    -1.0: r"no|n|nao|non|nein|false|off|none|absent|absence|ausente|ausencia|without|sin|sem|untreated|否|无",
    1.0: r"yes|y|si|sim|s|oui|ja|true|on|present|presence|presente|presenc[i]?a|with|con|com|treated|是|有",
}


def plain_word(text: str) -> str:
    """Text without its case, accents and spaces, but with its signs."""
    letters = unicodedata.normalize("NFKD", mark_of(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def code_of(text: str) -> float | None:
    """The coded level that a cell names: -1 for `Low`, `−` or `Low (-1)`, and 2 for `Level 2`. None for any other."""
    word = _FILLER.sub("", plain_word(text))
    if re.fullmatch(_SIGNED, word) and word != "a":
        return _signed_value(word)
    if re.fullmatch(r"\(?[+-]\)?", word):
        word = word.strip("()")
    with_code = re.fullmatch(rf"([^\d()+-]*)\(({_SIGNED}|[+-])\)|([^\d()+-]+)({_SIGNED})", word)
    if with_code:
        name = with_code[1] or with_code[3] or ""
        if name in ("", "axial", "star") or _rank(name, _WORDS) is not None or _rank(name, _EXTREMES) is not None:
            return code_of(with_code[2] or with_code[4])
    return _rank(word, _WORDS)


def extreme_of(text: str) -> float | None:
    """-1 for `Minimum` and +1 for `Maximum`, which in a composite design may also mean the axial levels."""
    return _rank(_FILLER.sub("", plain_word(text)), _EXTREMES)


def in_known_order(labels: Sequence[str]) -> tuple[str, ...]:
    """Sorts levels such as high and low, or yes and no, from the lower up. Any others keep their order."""
    answers = [_rank(plain_word(label), _ABSENT_AND_PRESENT) for label in labels]
    codes = [extreme_of(label) or code_of(label) for label in labels]
    for ranks in (answers, codes):
        known = [rank for rank in ranks if rank is not None]
        if len(set(known)) == len(labels):
            return tuple(label for _, label in sorted(zip(known, labels, strict=True)))
    return tuple(labels)


def _rank(word: str, patterns: dict[float, str]) -> float | None:
    return next((rank for rank, pattern in patterns.items() if re.fullmatch(pattern, word)), None)


def _signed_value(word: str) -> float:
    sign = -1 if word.startswith("-") else 1
    size = word.lstrip("+-")
    if size[0].isdigit():
        return sign * leading_number(size.replace(",", ".") + "e0") + 0.0
    if size[0] == "√":
        return sign * math.sqrt(int(size[1]))
    return sign * AXIAL
