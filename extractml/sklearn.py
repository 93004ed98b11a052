"""Any model spec as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from extractml.arrays import Floats
from extractml.config.dataset import Limits
from extractml.config.loading import load_model_spec
from extractml.config.models.families import FAMILIES
from extractml.errors import InputError, nearest
from extractml.experiment.data import Data, Factor, numeric_columns
from extractml.experiment.factor_scale import LINEAR, LOG, RECIPROCAL
from extractml.experiment.impossible_settings import refuse_impossible_settings, refuse_values_off_scale
from extractml.experiment.level_spacing import natural_scales, scale_found
from extractml.experiment.response_limits import is_share, limits_of
from extractml.findings import Finding
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Task
from extractml.models.transform import Transform
from extractml.threads import one_thread
from extractml.validation.intervals import with_held_out_errors

_SCALES = ("auto", LINEAR, LOG, RECIPROCAL)


class Regressor(RegressorMixin, BaseEstimator):
    """One of extractml's models as a scikit-learn regressor.

    A DataFrame's text and category columns are categorical factors.

    Args:
        spec: An entry of a config's `models`. Default: `{"family": "gp"}`. `spec__KEY` sets one of its keys, as in
            `GridSearchCV(Regressor({"family": "lssvm"}), {"spec__gamma": [1, 10]})`.
        random_state: Seeds the fit.
        scale: The factors' scale, as in a config: `auto`, `linear`, `log` or `reciprocal`. A mapping gives it for
            single columns, by name or position.
        limits: The response's lowest and highest value, with None for an open end. Default: 0 if `y` is never
            negative, and 100 if the name of `y` shows a percentage of a whole.
        y_transform: A response's `transform`, as in a config. `auto` takes the logarithm of a `y` that spans decades.

    Attributes:
        tables_: After `fit`, the tuned values, weights and so on.
        findings_: After `fit`, what a statistician would point out.
    """

    def __init__(
        self,
        spec: dict[str, Any] | None = None,
        random_state: Any = None,
        scale: str | Mapping[str | int, str] = "auto",
        limits: Limits | None = None,
        y_transform: str | float = "auto",
    ) -> None:
        self.spec = spec
        self.random_state = random_state
        self.scale = scale
        self.limits = limits
        self.y_transform = y_transform

    def set_params(self, **params: Any) -> Self:
        """Sets parameters, among them single keys of the spec as `spec__KEY`."""
        keys = {}
        for name in list(params):
            if name.startswith("spec__"):
                keys[name.removeprefix("spec__")] = params.pop(name)
        super().set_params(**params)
        if keys:
            self.spec = self._spec() | keys
        return self

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fits the model, and returns the regressor.

        Args:
            X: The factors' values, a row for each experiment.
            y: The response.
            groups: Rows with the same label stay together in every inner split. Default: rows with equal settings.
        """
        self.spec_ = load_model_spec(self._spec())
        self.levels_ = _levels_of(X)
        share = is_share([str(getattr(y, "name", ""))], unit=None)
        x, y = validate_data(self, self._encoded(X), y, dtype=float, y_numeric=True, ensure_min_samples=2, copy=True)
        names = getattr(self, "feature_names_in_", [f"x{position}" for position in range(x.shape[1])])
        factors = tuple(Factor(name, self.levels_.get(position, ())) for position, name in enumerate(names))
        factors, scale_findings = self._with_scales(factors, x)
        self.data_ = replace(Data.of(x, y.astype(float), factors), limits=self.limits, share=share)
        self._check_limits()
        if groups is not None:
            check_consistent_length(y, groups)
            self.data_ = self.data_.grouped_by(np.unique(groups, return_inverse=True)[1])
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        task = Task(np.ones(len(y), bool), self.seed_, details=True)
        with one_thread():
            (model,) = fit_models(self.spec_, self.data_, [task], self._transform())
        if isinstance(model, Failure):
            raise InputError(model.message)
        self.model_ = model
        self.findings_ = (*scale_findings, *model.findings)
        return self

    @property
    def tables_(self) -> dict[str, pd.DataFrame]:
        """How the model was fitted, as tables by name."""
        return {name: pd.DataFrame(columns) for name, columns in self.model_.tables.items()}

    def predict(self, X: Any) -> Floats:
        """The predicted response for each row of `X`."""
        x = self._checked(X)
        with one_thread():
            return self.model_.predict(x)

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[Floats, Floats]:
        """The low and high ends between which a new measurement lies with probability `level`.

        Every model but `gp` is cross-validated on the first call. A polynomial gives the wider of that interval and
        its textbook one.
        """
        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, as in 0.95, not {level}.")
        x = self._checked(X)
        with one_thread():
            if not self.model_.has_own_interval:
                self.model_ = with_held_out_errors(self.model_, self.spec_, self.data_, self.seed_)
            return self.model_.interval(x, level)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        family = FAMILIES.get(str(self._spec().get("family")))  # the spec is not checked before `fit`
        tags.regressor_tags.poor_score = family is not None and family.is_baseline
        return tags

    def _spec(self) -> dict[str, Any]:
        if self.spec is None:
            return {"family": "gp"}
        return self.spec

    def _checked(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        x = validate_data(self, self._encoded(X), dtype=float, reset=False)
        refuse_impossible_settings(self.data_.factors, self.data_.x, x, rows=np.arange(1, len(x) + 1))
        return x

    def _with_scales(self, factors: tuple[Factor, ...], x: Floats) -> tuple[tuple[Factor, ...], list[Finding]]:
        """Gives each factor its scale, with a finding for each that `auto` did not leave linear."""
        declared = self._declared_scales(factors)
        scaled = []
        findings = []
        for column, natural in enumerate(natural_scales(factors, x)):
            if declared[column] != "auto":
                scaled.append(replace(factors[column], scale=declared[column]))
                continue
            scaled.append(replace(factors[column], scale=natural))
            if natural != LINEAR:
                findings.append(scale_found(scaled[column], x, column, 'pass `scale="linear"`'))
        refuse_values_off_scale(tuple(scaled), x, rows=np.arange(1, len(x) + 1))
        return tuple(scaled), findings

    def _declared_scales(self, factors: tuple[Factor, ...]) -> list[str]:
        """What `scale` says for each column."""
        names = [factor.name for factor in factors]
        numeric = numeric_columns(factors).tolist()
        asked = self.scale
        if not isinstance(asked, Mapping):
            asked = dict.fromkeys(numeric, asked)
        declared = ["auto"] * len(factors)
        for column, scale in asked.items():
            if column in names:
                column = names.index(str(column))
            if column not in numeric:
                raise InputError(f"there is no numeric column {column!r}.", argument="scale")
            if scale not in _SCALES:
                raise InputError(f"there is no scale {scale!r}. {nearest(str(scale), _SCALES)}", argument="scale")
            declared[int(column)] = scale
        return declared

    def _transform(self) -> Transform:
        """What `y_transform` names, if `y` can take it."""
        try:
            transform = Transform.named(self.y_transform)
        except KeyError:
            raise InputError(f"there is no transform {self.y_transform!r}.", argument="y_transform") from None
        if not transform.allows(self.data_.y).all():
            message = f"{transform.written('y')} cannot take the value {self.data_.y.min():g}."
            raise InputError(message, argument="y_transform")
        return transform

    def _check_limits(self) -> None:
        if self.limits is not None and np.array(self.limits, object).shape != (2,):
            raise InputError("give the lowest and the highest value, as in (0, None).", argument="limits")
        low, high = limits_of(self.data_)
        if low >= high:
            raise InputError(f"{low:g} is not below {high:g}.", argument="limits")
        y = self.data_.y
        if y.min() < low or y.max() > high:
            message = f"y runs from {y.min():g} to {y.max():g}, which is not between {low:g} and {high:g}."
            raise InputError(message, argument="limits")

    def _encoded(self, X: Any) -> Any:
        """`X` with each categorical factor's levels as their numbers."""
        if not self.levels_:
            return X
        if not isinstance(X, pd.DataFrame) or X.shape[1] <= max(self.levels_):
            raise InputError(
                "This model has categorical factors: give it a DataFrame with the columns it was fitted on."
            )
        X = X.copy()
        for position, levels in self.levels_.items():
            labels = X.iloc[:, position].astype(str)
            codes = pd.Index(levels).get_indexer(labels)
            if (codes < 0).any():
                unknown = str(labels.iloc[codes.argmin()])
                raise InputError(
                    f"{X.columns[position]}: training had no level '{unknown}'. {nearest(unknown, levels)}"
                )
            X.isetitem(position, codes)
        return X


def _levels_of(X: Any) -> dict[int, tuple[str, ...]]:
    """The levels of each column that holds no numbers, by its position."""
    if not isinstance(X, pd.DataFrame):
        return {}
    levels = {}
    for position, (_, column) in enumerate(X.items()):
        if not pd.api.types.is_numeric_dtype(column.infer_objects()):
            levels[position] = tuple(dict.fromkeys(column.dropna().astype(str)))
    return levels
