"""Which of a run's polynomials an ANOVA is shown for."""

from extractml.config.models.families import family_of
from extractml.errors import InputError, listing
from extractml.results.model_choice import choose_models, pairs_of, polynomials_of
from extractml.storage.run import Run


def choose_polynomials(run: Run, model: str | None) -> list[tuple[str, str]]:
    """Pairs of response and label: a label's own, or each response's first, `best` or `all`."""
    if model is not None and model not in ("best", "all"):
        return _labelled(run, model)
    pairs = []
    for response in run.config.responses:
        labels = polynomials_of(run, response)
        if model == "best":
            ranks = run.rows_of("comparison", response).set_index("model")["rank"]
            labels = list(ranks[labels].sort_values(kind="stable").index)
        if model != "all":
            labels = labels[:1]
        pairs += [(response, label) for label in labels]
    return pairs


def _labelled(run: Run, label: str) -> list[tuple[str, str]]:
    pairs = pairs_of(choose_models(run, label))  # this refuses an unknown label
    polynomials = [known for known, spec in run.config.models.items() if family_of(spec).is_polynomial]
    if label not in polynomials:
        message = f"'{label}' is no polynomial, so it has no ANOVA. Polynomials: {listing(polynomials) or 'none'}."
        raise InputError(message, argument="model")
    return pairs
