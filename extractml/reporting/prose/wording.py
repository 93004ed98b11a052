"""Small pieces of English that the methods and the results share."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from typing import TypeVar

from extractml.reporting.inputs import ReportInputs
from extractml.text import counted
from extractml.typeset.blocks import Paragraph
from extractml.typeset.spans import Reference, Rich, Span, Text, joined, listed, parts_of

_Key = TypeVar("_Key", bound=Hashable)

_MOST_NAMED = 12  # a longer list is only counted
_FEW = 3  # of all the responses, more than this many are counted and not named


def paragraph(sentences: Iterable[Text]) -> Iterator[Paragraph]:
    """Makes one paragraph of sentences, or none if there are none."""
    text = joined(" ", sentences)
    if text:
        yield Paragraph(text)


def agreeing(items: Sized, singular: str, plural: str) -> str:
    """Picks the form of a word that agrees with so many items."""
    if len(items) == 1:
        return singular
    return plural


def opening(text: Text) -> Rich:
    """Gives a text the capital with which a sentence opens. A word such as pH or p-coumaric stays as it is."""
    first, *rest = parts_of(text)
    if isinstance(first, Span) and first.text[:1].isascii() and (first.text[1:2].islower() or first.text[:2] == "a "):
        first = replace(first, text=first.text[0].upper() + first.text[1:])
    return Rich((first, *rest))


def in_series(phrases: Sequence[Text]) -> Rich:
    """Lists phrases that may hold lists themselves."""
    return joined(", and ", [joined(", ", phrases[:-1]), phrases[-1]])


def see_also(*keys: str) -> Rich:
    """Like `see`, but for the end of a bracket that is open already: "; Table 2"."""
    return Rich((Reference(keys, "; "),))


def names(inputs: ReportInputs, columns: Iterable[str]) -> Rich:
    """Lists factors or responses as they stand inside a sentence."""
    return listed(inputs.shown.in_sentence(column) for column in columns)


def responses_named(inputs: ReportInputs, responses: Sequence[str]) -> Text:
    """Lists some responses, or counts them if they are many."""
    if len(responses) == len(inputs.responses) > _FEW:
        return f"all {counted(len(responses), 'response')}"
    if len(responses) > _MOST_NAMED:
        return f"{len(responses)} of the responses"
    return names(inputs, responses)


def for_responses(inputs: ReportInputs, responses: Sequence[str]) -> Text:
    """Writes " for TPC and TFC", or nothing where that goes without saying because these are all."""
    if len(responses) == len(inputs.responses):
        return ""
    return " for " + responses_named(inputs, responses)


def model_in_sentence(inputs: ReportInputs, label: str) -> str:
    """A model's name as it stands inside a sentence: "GP", but "stepwise"."""
    name = inputs.shown.model(label)
    if name == label.capitalize():
        return label
    return name


def the_model(inputs: ReportInputs, *labels: str) -> Rich:
    """Writes "the GP model", or "the GP and RSM models"."""
    distinct = list(dict.fromkeys(labels))
    named = listed(model_in_sentence(inputs, label) for label in distinct)
    return "the " + named + agreeing(distinct, " model", " models")


def grouped(pairs: Iterable[tuple[_Key, str]]) -> dict[_Key, list[str]]:
    """Gathers the names of which the same thing is to be said, so that it is said once."""
    groups: dict[_Key, list[str]] = {}
    for key, name in pairs:
        groups.setdefault(key, []).append(name)
    return groups


def fitted_labels(inputs: ReportInputs) -> dict[str, list[str]]:
    """Each model that could be fitted, in the config's order, with the report's responses that it was fitted to."""
    run = inputs.run
    pairs = [(label, response) for label in run.config.models for response in inputs.responses]
    return grouped((label, response) for label, response in pairs if label in run.labels(response))
