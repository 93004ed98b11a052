"""Checks that a stored table is one that fitting could have written. Each check raises ValueError with the fault."""

from dataclasses import dataclass

import pandas as pd

from extractml.config.models.families import family_of
from extractml.config.study import Config
from extractml.experiment.dataset import Dataset
from extractml.storage.manifest import Manifest
from extractml.storage.soundness import require

_SPLITS = ("train", "validation", "test", "all", "cross-validation")
_ERRORS = "n r2 r mse rmse mae max_error bias mre_pct sep_pct tic"


@dataclass(frozen=True)
class _Shape:
    """The columns of a table beside `response`, each kind as names with spaces between."""

    text: str
    numbers: str = ""
    mixed: str = ""
    newer_text: str = ""  # these two kinds are missing from the runs of version 0.1
    newer_numbers: str = ""


# The tables from which commands work out their answers. The others are only shown or drawn.
_SHAPES = {
    "metrics": _Shape("model split status", _ERRORS),
    "comparison": _Shape(
        "model verdict remark",
        f"rank {_ERRORS} train_rmse train_r2 p",
        newer_numbers="ratio_to_best ratio_to_best_low ratio_to_best_high "
        "ratio_to_mean ratio_to_mean_low ratio_to_mean_high p_against_mean q2",
    ),
    "predictions": _Shape("model split", "repeat fold row observed predicted"),
    "anova": _Shape("model source", "ss df ms f p"),
    "coefficients": _Shape("model term", "coded se low high vif actual actual_se actual_p t p"),
    "statistics": _Shape(
        "model scale",
        "r2 adjusted_r2 predicted_r2 press sd cv_pct adequate_precision mean n aicc outlier_limit "
        "shapiro_w shapiro_p box_cox_lambda box_cox_low box_cox_high",
    ),
    "diagnostics": _Shape("model", "row residual leverage studentized cooks_distance dffits observed predicted"),
    "equations": _Shape("model units equation"),
    "coding": _Shape("model factor", mixed="coded_as low high"),
    "stationary_point": _Shape("model factor kind", "predicted", mixed="coded actual inside"),
    "eigenvalues": _Shape("model factor", "axis eigenvalue loading"),
    "steepest_path": _Shape("model direction factor", "distance predicted", mixed="actual"),
    "fit_summary": _Shape("model"),
    "steps": _Shape("model"),
    "effects": _Shape("term", "effect p", newer_text="error aliases", newer_numbers="abs_t t_limit half_normal"),
    "suspect_rows": _Shape("", "row observed expected"),
    "screening": _Shape("terms scale", "f p r2"),
}
_OF_EVERY_MODEL = ("metrics", "comparison", "predictions")
_OF_EVERY_POLYNOMIAL = ("anova", "coefficients", "statistics")
_BY_FACTOR = {"eigenvalues": ["response", "model"], "steepest_path": ["response", "model", "direction"]}


def check_table_list(manifest: Manifest, config: Config) -> None:
    """Checks that a run with a polynomial has the tables of its analysis."""
    if _polynomials(manifest, config):
        require(set(_OF_EVERY_POLYNOMIAL) <= manifest["text_columns"].keys(), "run.json lacks its models' tables")


def check_table(name: str, table: pd.DataFrame, manifest: Manifest, config: Config, dataset: Dataset) -> None:
    """Checks that a table has its columns, and speaks of the run's own responses, models and rows."""
    _check_columns(table, _SHAPES.get(name, _Shape("")), manifest["text_columns"][name])
    require(table["response"].isin(manifest["validation"]).all(), "it names an unknown response")
    if name in _OF_EVERY_MODEL:
        require(_fitted(manifest) <= _pairs_in(table), "a model is missing")
    if name in _OF_EVERY_POLYNOMIAL:
        require(_polynomials(manifest, config) <= _pairs_in(table), "a model is missing")
    if name in ("metrics", "predictions"):
        require(table["split"].isin(_SPLITS).all(), "it names an unknown split")
    if name in _BY_FACTOR:
        for _, factors in table.groupby(_BY_FACTOR[name])["factor"]:
            require(factors.value_counts().nunique() == 1, "a factor is missing")
    if name == "comparison":
        _check_ranks(table, manifest)
    if name == "predictions":
        _check_predictions(table, manifest, dataset)


def _check_columns(table: pd.DataFrame, shape: _Shape, text_columns: list[str]) -> None:
    text = ["response", *shape.text.split()]
    numbers = shape.numbers.split()
    if any(column in table for column in shape.newer_numbers.split()):
        text += shape.newer_text.split()
        numbers += shape.newer_numbers.split()
    for column in (*text, *numbers, *shape.mixed.split()):
        require(column in table, f"it has no column {column!r}")
    for column in text:
        require(column in text_columns or table[column].isna().all(), f"its column {column!r} is not text")
    for column in numbers:
        require(table[column].dtype.kind in "fi", f"its column {column!r} holds more than numbers")


def _check_ranks(comparison: pd.DataFrame, manifest: Manifest) -> None:
    ranked = comparison[comparison["rank"].notna()]
    require(_pairs_in(ranked) <= _fitted(manifest), "it ranks an unknown model")
    require(len(_pairs_in(comparison)) == len(comparison), "it lists a model twice")
    require(ranked["rank"].isin(range(len(comparison) + 1)).all(), "a rank is out of place")


def _check_predictions(predictions: pd.DataFrame, manifest: Manifest, dataset: Dataset) -> None:
    trained = _pairs_in(predictions[predictions["split"] == "train"])
    require(_pairs_in(predictions) == trained == _fitted(manifest), "it has other models")
    for response, rows in predictions.groupby("response")["row"]:
        require(rows.isin(dataset.data(str(response)).rows).all(), "it names an unknown row")


def _fitted(manifest: Manifest) -> set[tuple[str, str]]:
    return {(response, label) for response, labels in manifest["models"].items() for label in labels}


def _polynomials(manifest: Manifest, config: Config) -> set[tuple[str, str]]:
    return {(response, label) for response, label in _fitted(manifest) if family_of(config.models[label]).is_polynomial}


def _pairs_in(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["response"].tolist(), table["model"].tolist(), strict=True))
