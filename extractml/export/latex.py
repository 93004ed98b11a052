"""Text as LaTeX that pdflatex compiles with no package."""

import unicodedata

_MARKUP = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    # At the start of a row these would be read as arguments of the line break before it.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
}

_SMALL_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega"
)
_CAPITAL_GREEK = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma T Upsilon Phi X Psi Omega"
_MATH_NAMES = {
    **dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _SMALL_GREEK.split(), strict=True)),
    **dict(zip("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", _CAPITAL_GREEK.split(), strict=True)),
    **{"≥": "geq", "≤": "leq", "⩾": "geq", "⩽": "leq", "≠": "neq", "≈": "approx", "∼": "sim", "≡": "equiv"},
    **{"−": "-", "∓": "mp", "⋅": "cdot", "∙": "cdot", "∗": "ast", "√": "surd", "∑": "Sigma", "∆": "Delta"},
    **{"∞": "infty", "∝": "propto", "∂": "partial", "≪": "ll", "≫": "gg", "↔": "leftrightarrow"},
    **{"∕": "/", "⁄": "/", "∶": ":", "′": "'"},
}

# What LaTeX's default font has beyond ASCII, by ranges of the Latin letters, and what needs its T1 encoding.
_SIGNS = "–—‘’“”…•‰™→←↑↓€"
_LAST_LATIN = "ž"
_NOT_IN_LATEX = "ĦħĸĿŀŉŦŧ"
_NEEDING_T1 = "«»ÐðÞþĄąĐđĘęĮįŊŋŲųǪǫ‹›„‚"

# Any other letter is typeset where the engine or a package knows it, and is otherwise replaced by its stand-in.
_LETTER_OR = r"\letteror"
_DEFINITION = (
    r"\providecommand{\letteror}[2]{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else#2\fi\fi}%"
)


def latex_text(text: str) -> str:
    """Writes text so that it shows as typed."""
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def with_definitions(latex: str) -> str:
    """Puts in front of a piece of LaTeX the definition that its rarer letters need."""
    if _LETTER_OR in latex:
        return f"{_DEFINITION}\n{latex}"
    return latex


def _letter(letter: str) -> str:
    if letter in _MARKUP:
        return _MARKUP[letter]
    if letter.isspace():
        return " "
    if not letter.isprintable():
        return ""
    if letter in _MATH_NAMES:
        return _math(_MATH_NAMES[letter])
    if letter in _NEEDING_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {letter}}}"
    kind = unicodedata.decomposition(letter)
    plain = unicodedata.normalize("NFKC", letter)
    if kind.startswith("<super>") and letter not in _SIGNS:
        return rf"\textsuperscript{{{latex_text(plain)}}}"
    if kind.startswith("<sub>"):
        return rf"\textsubscript{{{latex_text(plain)}}}"
    if letter in _SIGNS or (letter <= _LAST_LATIN and letter not in _NOT_IN_LATEX):
        return letter
    if plain != letter:  # such as ℃, or the wide brackets of a Chinese keyboard
        return latex_text(plain)
    return f"{_LETTER_OR}{{{letter}}}{{{_stand_in(letter)}}}"


def _math(name: str) -> str:
    if len(name) > 1:
        return rf"\ensuremath{{\{name}}}"
    if name.isalpha():
        return name
    return rf"\ensuremath{{{name}}}"


def _stand_in(letter: str) -> str:
    """The letter without its accents, or else its number in Unicode."""
    base = unicodedata.normalize("NFD", letter)[0]
    if base != letter and (base.isascii() or base in _MATH_NAMES) and base.isalpha():
        return _letter(base)
    return f"(U+{ord(letter):04X})"
