"""The works that the methods cite, numbered in the order in which they are first cited."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from extractml.typeset.blocks import Block, Paragraph
from extractml.typeset.spans import Rich, Span, Text, italic, parts_of, rich


def _article(authors: str, year: int, title: str, journal: str, volume: int, pages: str) -> Rich:
    return rich(f"{authors} ({year}). {title}. ", italic(journal), ", ", italic(str(volume)), f", {pages}.")


# fmt: off
WORKS = {
    "box-behnken": _article(
        "Box, G. E. P., & Behnken, D. W.", 1960, "Some new three level designs for the study of quantitative variables",
        "Technometrics", 2, "455–475",
    ),
    "box-wilson": _article(
        "Box, G. E. P., & Wilson, K. B.", 1951, "On the experimental attainment of optimum conditions",
        "Journal of the Royal Statistical Society, Series B", 13, "1–45",
    ),
    "derringer-suich": _article(
        "Derringer, G., & Suich, R.", 1980, "Simultaneous optimization of several response variables",
        "Journal of Quality Technology", 12, "214–219",
    ),
    "duncan": _article(
        "Duncan, D. B.", 1955, "Multiple range and multiple F tests",
        "Biometrics", 11, "1–42",
    ),
    "frazier": _article(
        "Frazier, P., Powell, W., & Dayanik, S.", 2009, "The knowledge-gradient policy for correlated normal beliefs",
        "INFORMS Journal on Computing", 21, "599–613",
    ),
    "hagan-menhaj": _article(
        "Hagan, M. T., & Menhaj, M. B.", 1994, "Training feedforward networks with the Marquardt algorithm",
        "IEEE Transactions on Neural Networks", 5, "989–993",
    ),
    "jones-nachtsheim": _article(
        "Jones, B., & Nachtsheim, C. J.", 2011,
        "A class of three-level designs for definitive screening in the presence of second-order effects",
        "Journal of Quality Technology", 43, "1–15",
    ),
    "lenth": _article(
        "Lenth, R. V.", 1989, "Quick and easy analysis of unreplicated factorials",
        "Technometrics", 31, "469–473",
    ),
    "mackay": _article(
        "MacKay, D. J. C.", 1992, "Bayesian interpolation",
        "Neural Computation", 4, "415–447",
    ),
    "pan": _article(
        "Pan, W.-T.", 2012, "A new fruit fly optimization algorithm: Taking the financial distress model as an example",
        "Knowledge-Based Systems", 26, "69–74",
    ),
    "plackett-burman": _article(
        "Plackett, R. L., & Burman, J. P.", 1946, "The design of optimum multifactorial experiments",
        "Biometrika", 33, "305–325",
    ),
    "rasmussen-williams": rich(
        "Rasmussen, C. E., & Williams, C. K. I. (2006). ", italic("Gaussian processes for machine learning"),
        ". MIT Press.",
    ),
    "scheffe": _article(
        "Scheffé, H.", 1958, "Experiments with mixtures",
        "Journal of the Royal Statistical Society, Series B", 20, "344–360",
    ),
    "smola-scholkopf": _article(
        "Smola, A. J., & Schölkopf, B.", 2004, "A tutorial on support vector regression",
        "Statistics and Computing", 14, "199–222",
    ),
    "sobol": _article(
        "Sobol’, I. M.", 2001,
        "Global sensitivity indices for nonlinear mathematical models and their Monte Carlo estimates",
        "Mathematics and Computers in Simulation", 55, "271–280",
    ),
    "suykens-vandewalle": _article(
        "Suykens, J. A. K., & Vandewalle, J.", 1999, "Least squares support vector machine classifiers",
        "Neural Processing Letters", 9, "293–300",
    ),
    "tukey": _article(
        "Tukey, J. W.", 1949, "Comparing individual means in the analysis of variance",
        "Biometrics", 5, "99–114",
    ),
}
# fmt: on


@dataclass(frozen=True)
class _Citation(Span):
    """Stands for a work's number, which is known only when the whole text is."""

    work: str = ""


def cite(work: str) -> Rich:
    """Cites one of the `WORKS`. It reads " [3]" once the text has been through `with_numbers`."""
    return Rich((_Citation("", work=work),))


def with_numbers(blocks: Iterable[Block]) -> tuple[list[Block], list[Paragraph]]:
    """Numbers the citations in paragraphs.

    Returns:
        The same blocks with the numbers in place, and the list of the works that they cite.
    """
    numbers: dict[str, int] = {}
    numbered = []
    for block in blocks:
        if isinstance(block, Paragraph):
            block = replace(block, text=_numbered(block.text, numbers))
        numbered.append(block)
    works = [Paragraph(f"[{number}] " + WORKS[work], style="reference") for work, number in numbers.items()]
    return numbered, works


def _numbered(text: Text, numbers: dict[str, int]) -> Rich:
    """Writes out a text's citations. A work that is new gets the next number."""
    parts = []
    for part in parts_of(text):
        if isinstance(part, _Citation):
            number = numbers.setdefault(part.work, len(numbers) + 1)
            part = Span(f"\u00a0[{number}]")
        parts.append(part)
    return Rich(tuple(parts))
