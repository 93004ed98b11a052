"""The names of figures, their panels' titles, and the parts that captions share."""

from collections.abc import Iterator, Sequence

import pandas as pd

from extractml.figures.page import letter_of
from extractml.plots.inputs import PlotInputs, one_table
from extractml.plots.plot import MOST_PANELS, Request
from extractml.text import file_stem
from extractml.typeset.spans import listed

Models = Sequence[tuple[str, str]]  # each a response and a label


def in_words(parts: Sequence[str]) -> str:
    """Joins parts as a sentence does: a, b and c."""
    return str(listed(parts))


def lettered(parts: Sequence[str], panels_each: int = 1) -> str:
    """Lists what the panels show, each part after the letters of its panels: (a) yield and (b) purity."""
    if len(parts) == 1:
        return parts[0]
    named = []
    for index, part in enumerate(parts):
        letters = letter_of(index * panels_each)
        if panels_each > 1:
            letters = f"{letters[:-1]}–{letter_of((index + 1) * panels_each - 1)[1:]}"
        named.append(f"{letters} {part}")
    return in_words(named)


def subject(inputs: PlotInputs, models: Models, panels_each: int = 1) -> str:
    """Names the responses and models of a figure: "(a) yield and (b) purity (GP model)"."""
    shown = inputs.shown
    responses = [shown.in_sentence(response) for response, _ in models]
    names = [shown.model(label) for _, label in models]
    if len(set(names)) == 1:
        return f"{lettered(responses, panels_each)} ({names[0]} model)"
    if len(set(responses)) == 1:
        return f"{responses[0]}, by the models {lettered(names, panels_each)}"
    return lettered([f"{response} ({name})" for response, name in zip(responses, names, strict=True)], panels_each)


def titles(inputs: PlotInputs, models: Models) -> list[str]:
    """A title for each model's panel, with only what tells the panels apart."""
    shown = inputs.shown
    if len({response for response, _ in models}) == 1:
        return [shown.model(label) for _, label in models]
    if len({label for _, label in models}) == 1:
        return [shown.name(response) for response, _ in models]
    return [f"{shown.name(response)}, {shown.model(label)}" for response, label in models]


def first_of(shown: int, total: int) -> str:
    """Says so where a figure has no room for all its panels."""
    if shown >= total:
        return ""
    return f" Only the first {shown} of {total} are shown."


def figure_name(kind: str, inputs: PlotInputs, request: Request, models: Models = ()) -> str:
    """The stem of a figure's files. It names the response and the models where a study may have several such."""
    parts = [kind]
    responses = list(dict.fromkeys(response for response, _ in models))
    if len(responses) == 1 and not request.summary:
        number = list(inputs.run.config.responses).index(responses[0]) + 1
        parts += [str(number), file_stem(responses[0])]
    if request.models:
        parts += map(file_stem, dict.fromkeys(label for _, label in models))
    return "-".join(parts)[:150]


def one_or_each(request: Request, models: Models) -> Iterator[tuple[list[tuple[str, str]], str]]:
    """Groups the models into figures: all in a summary, or else by response. With each, a note on any left out."""
    groups = [list(models)]
    if not request.summary:
        responses = dict.fromkeys(response for response, _ in models)
        groups = [[model for model in models if model[0] == response] for response in responses]
    for group in groups:
        yield group[:MOST_PANELS], first_of(MOST_PANELS, len(group))


def stacked(models: Models, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Joins the tables, one for each of these models."""
    return one_table(dict(zip(models, tables, strict=True)))
