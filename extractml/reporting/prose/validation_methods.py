"""The methods' account of how the models were validated and chosen, and how the factors were ranked."""

from collections.abc import Iterator

from extractml.reporting.inputs import ReportInputs
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import fitted_labels, for_responses, grouped, paragraph, the_model
from extractml.results.model_choice import best_models
from extractml.text import in_words
from extractml.typeset.blocks import Block, Equation, Fraction, Paragraph, Place, Root, Sum
from extractml.typeset.spans import Q2, R2, N, Text, italic, rich, sub, sup
from extractml.validation.held_out_units import never_held_out

_OBSERVED = italic("y") + sub("i", italic=True)
_ERROR = italic("e") + sub("i", italic=True)
_PREDICTED = italic("ŷ") + sub("i", italic=True)


def is_validated(inputs: ReportInputs) -> bool:
    """Whether any model was tried on rows that it had not seen."""
    return any(inputs.run.validation[response] != "none" for response in inputs.responses)


def validation_methods(inputs: ReportInputs) -> Iterator[Block]:
    """Says how the models were tested on rows that they had not seen, and which was then used."""
    if not is_validated(inputs):
        yield Paragraph("The models were fitted to all runs, and were not validated on runs left out of the fit.")
        yield from paragraph(_importance(inputs))
        return
    yield from paragraph([*_splits(inputs), *_choice(inputs)])
    yield from paragraph(_importance(inputs))
    yield from _error_measures(inputs)


def _splits(inputs: ReportInputs) -> Iterator[Text]:
    run = inputs.run
    for scheme, responses in grouped((_scheme(inputs, response), response) for response in inputs.responses).items():
        if scheme:
            yield rich("Predictive ability", for_responses(inputs, responses), f" was assessed {scheme}.")
    data = run.dataset.data(inputs.responses[0])
    held_out = run.held_out(inputs.responses[0])
    rows = held_out.assign(group=data.groups[data.positions(held_out["row"].to_numpy())])
    stayed_together = (rows.groupby(["repeat", "group"])["fold"].nunique() == 1).all()
    if stayed_together and rows.groupby("group")["row"].nunique().max() > 1:
        yield "Replicates were always left out together."
    if never_held_out(data).any():
        yield "The centre point always remained in the training set."
    yield (
        "Any scaling, term selection and tuning was repeated within each training set, "
        "and the final models were fitted to all runs."
    )


def _scheme(inputs: ReportInputs, response: str) -> str:
    """Words a response's validation, to follow "was assessed". Empty if it had none."""
    run = inputs.run
    stored = run.validation[response]
    if stored == "none":
        return ""
    predictions = run.rows_of("predictions", response)
    first = predictions[predictions["repeat"] <= 1]
    counts = first.groupby("split")["row"].nunique()
    repeats = int(predictions["repeat"].max())
    ways = []
    if "holdout" in stored:
        total = len(run.dataset.data(response).y)
        test = counts["test"]
        validation = counts.get("validation", 0)
        sets = f"{total - test - validation:,} training"
        if validation:
            sets += f", {validation:,} validation"
        ways.append(f"on a random split into {sets} and {test:,} test runs")
    elif not stored.startswith("leave-one-out"):
        ways.append(f"by {in_words(_fold_count(inputs, response))}-fold cross-validation")
    if ways and repeats > 1:
        ways[0] += f", drawn {repeats} times"
    if stored.startswith("leave-one-out"):
        ways.append("by leave-one-out cross-validation")
    elif "cross-validation" in counts:
        ways.append(f"by {in_words(_fold_count(inputs, response))}-fold cross-validation")
    if len(ways) > 1:
        return f"{ways[0]}, and {ways[1]}, by which the models were ranked"
    return ways[0]


def _fold_count(inputs: ReportInputs, response: str) -> int:
    """Counts the folds by which a response's models were judged."""
    return int(inputs.run.held_out(response)["fold"].nunique())


def _choice(inputs: ReportInputs) -> Iterator[Text]:
    """Says how the models were compared, and by which rule the report's were picked."""
    rivals = [label for label in fitted_labels(inputs) if not inputs.family(label).is_baseline]
    yield (
        "The root mean square error (RMSE) on the unseen runs was compared with that of predicting "
        "the training mean (Pitman–Morgan test)."
    )
    has_test_set = any("holdout" in inputs.run.validation[response] for response in inputs.responses)
    yield rich(
        "The share of the variation that was predicted, ",
        Q2,
        ", was one minus the ratio of the squared errors on the unseen runs to the squared deviations of those runs "
        "from the overall mean",
        " (or, for a single test set, from its own mean)." if has_test_set else ".",
    )
    if len(rivals) < 2:
        return
    yield "Each model was compared with the best by a paired sign-flip test on the squared errors (Holm-adjusted)."
    chosen = inputs.choice.labels
    was_named = inputs.follows_one_model or inputs.run.config.optimize.model != "best"
    if was_named and (inputs.follows_one_model or not set(chosen.items()) <= best_models(inputs.run)):
        for label, responses in grouped((label, response) for response, label in chosen.items()).items():
            yield "The results" + for_responses(inputs, responses) + " are based on " + the_model(inputs, label) + "."
        return
    defaults = [label for label in rivals if inputs.family(label).has_posterior]
    if defaults:
        yield rich(
            "For prediction, ",
            the_model(inputs, defaults[0]),
            " was retained unless another was significantly more accurate, in which case the model with the lowest "
            "RMSE was used.",
        )
    else:
        yield "The model with the lowest RMSE was used for prediction."


def _importance(inputs: ReportInputs) -> Iterator[Text]:
    if inputs.design.is_screening:
        return
    table = inputs.importance
    if table["sobol_total"].notna().any():
        yield rich(
            "The influence of each factor was measured by its total Sobol index",
            cite("sobol"),
            ", the share of the variance of the predictions in which it takes part.",
        )
    if table["vsr"].notna().any():
        yield (
            "The variable sensitivity ratio (VSR) of a factor was calculated as the RMSE on unseen runs of the model "
            "refitted without that factor, divided by that of the full model."
        )


def _error_measures(inputs: ReportInputs) -> Iterator[Block]:
    """Defines the measures of error. Papers that split their rows print these; others leave them to the supplement."""
    place = Place.SUPPLEMENT
    if inputs.run.config.validation.scheme == "holdout":
        place = Place.PAPER
    yield Paragraph(
        rich(
            rich("For ", N, " observed values ", _OBSERVED, ", whose sum of squares about their mean is SST, "),
            rich("with predictions ", _PREDICTED, " and errors ", _ERROR, " = ", _OBSERVED, " − "),
            rich(_PREDICTED, ", the RMSE, the coefficient of determination (", R2, "), the mean absolute error "),
            "(MAE), the mean relative error (MRE) and Theil’s inequality coefficient (TIC) were calculated as",
        ),
        place,
    )
    squares = Sum(_ERROR + sup("2"))
    sizes = [Root(Fraction(Sum(values + sup("2")), N)) for values in (_OBSERVED, _PREDICTED)]
    relative = Sum(Fraction("|" + _ERROR + "|", "|" + _OBSERVED + "|"))
    yield Equation("rmse", [("RMSE = ", Root(Fraction(squares, N)))], place)
    yield Equation("r2", [(R2 + " = 1 − ", Fraction(squares, "SST"))], place)
    yield Equation("mae", [("MAE = ", Fraction(Sum("|" + _ERROR + "|"), N))], place)
    yield Equation("mre", [("MRE = ", Fraction("100%", N), relative)], place)
    yield Equation("tic", [("TIC = ", Fraction("RMSE", (sizes[0], " + ", sizes[1])))], place)
