"""Says a study's progress in sentences."""

from collections.abc import Iterator

import numpy as np

from extractml.errors import listing
from extractml.optimization.outlook import Outlook
from extractml.results.progress import LITTLE_GAIN, Advice, StudyProgress
from extractml.storage.run import Run
from extractml.text import plain, with_shared_decimals

_LEAST_WRITTEN_SHARE = 0.001


def progress_notes(run: Run, progress: StudyProgress, outlook: Outlook) -> Iterator[str]:
    """What the latest batch showed, the best conditions so far, how sure they are, and what to do next."""
    yield from _latest_batch(run, outlook)
    region = outlook.landscape.region
    settings = zip(region.factors, region.written(outlook.best), strict=True)
    conditions = ", ".join(f"{factor.name} {text}" for factor, text in settings if not factor.covariate)
    expected = []
    for response, model in outlook.landscape.models.items():
        predicted, low, high = with_shared_decimals(values[0] for values in model.forecast(outlook.best[None]).values())
        expected.append(f"{response} {predicted} ({low} to {high})")
    yield f"Best conditions after {progress.runs} runs: {conditions}. Expected there: {', '.join(expected)}."
    if progress.probable:
        ranges = ", ".join(f"{name} {_range_text(*ends)}" for name, ends in progress.probable.items())
        yield f"The true best probably has {ranges}."
    yield advice_sentence(progress)


def advice_sentence(progress: StudyProgress) -> str:
    """Says what to do next, and why."""
    shortfall = f"{share_text(progress.shortfall)} of the range of results so far"
    ends = listing(f"the `{end}` of {name}" for name, end in progress.widen.items())
    if progress.advice == Advice.WIDEN:
        sentence = f"Widen a range if you can: the result is still improving at {ends}. Change it, and suggest again."
        if progress.shortfall < LITTLE_GAIN:
            sentence += " If you cannot, stop and confirm: within these ranges, more runs are unlikely to gain."
        return sentence
    if progress.advice == Advice.GO_ON:
        return f"Go on: these conditions are expected to miss the true optimum by {shortfall}."
    sentence = f"Stop and confirm: these conditions are expected to miss the true optimum by {shortfall}."
    if progress.runs_left == 0:
        sentence = f"The budget is spent. {sentence}"
    if progress.widen:
        sentence += f" The result is still improving at {ends}."
    return sentence


def share_text(share: float) -> str:
    """Writes a gain or a shortfall in percent. A model is never so sure that it would be 0."""
    if share < _LEAST_WRITTEN_SHARE:
        return f"less than {_LEAST_WRITTEN_SHARE:.1%}"
    return f"{share:.1%}"


def _latest_batch(run: Run, outlook: Outlook) -> Iterator[str]:
    """Compares the latest batch's best measurement of each response with that of the batches before."""
    dataset = run.dataset
    if not dataset.batched:
        return
    latest = dataset.blocks[-1]
    for goal in outlook.landscape.goals.goals:
        if goal.name not in outlook.landscape.models or goal.direction not in ("maximize", "minimize"):
            continue
        data = dataset.data(goal.name)
        is_latest = data.blocks == latest
        if is_latest.any() and not is_latest.all():
            best_of = {"maximize": np.max, "minimize": np.min}[goal.direction]
            yield (
                f"The latest batch's best {goal.name} was {plain(best_of(data.y[is_latest]))}; "
                f"before it, the best was {plain(best_of(data.y[~is_latest]))}."
            )


def _range_text(low: float, high: float) -> str:
    if plain(low, 3) == plain(high, 3):
        return f"at {plain(low, 3)}"
    return f"from {plain(low, 3)} to {plain(high, 3)}"
