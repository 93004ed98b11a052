"""The usual analysis of screening designs and orthogonal arrays: ranked effects, and level means with ranges."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.errors import listing
from extractml.experiment.data import Data, numeric_columns

_MOST_LEVELS = 8
_MOST_RUNS = 2000
_MOST_FACTORS_WITH_INTERACTIONS = 20
_CURVATURE = "curvature"


@dataclass
class _Term:
    name: str
    columns: Floats  # (n, degrees of freedom)
    effect: float | None = None  # None: twice the coefficient, the change from low to high
    aliases: list[str] = field(default_factory=list)


def screening_tables(data: Data) -> dict[str, Columns]:
    """`effects` and `level_means` of a two-level or definitive screening design or an orthogonal array; else {}."""
    if len(data.factors) < 2 or not 4 <= len(data.y) <= _MOST_RUNS or np.ptp(data.y) == 0:
        return {}
    centre = _centre_points(data)
    planned = data.take(~centre)
    if not planned.y.size:
        return {}
    levels = _level_indices(planned.x)
    if (levels.max(axis=0) == 1).all() and _nearly_orthogonal(levels):
        terms = _two_level_terms(data, centre, 2.0 * levels - 1)
    elif _is_orthogonal_array(every := _level_indices(data.x)):
        planned, terms = data, _array_terms(data, every)
    elif _is_definitive(data, levels):
        planned, coded = data, 2.0 * every / every.max(axis=0) - 1
        terms = [_Term(factor.name, coded[:, [column]]) for column, factor in enumerate(data.factors)]
    else:
        return {}
    return {"effects": _effects(data, terms), "level_means": _level_means(planned)}


def pseudo_standard_error(contrasts: Floats) -> float:
    """Lenth's estimate of the noise from the small contrasts, for a design with no run to spare."""
    sizes = np.abs(contrasts)
    return float(1.5 * np.median(sizes[sizes <= 2.5 * 1.5 * np.median(sizes)]))


def _centre_points(data: Data) -> Bools:
    x = data.x[:, numeric_columns(data.factors)]
    return ((x > x.min(axis=0)) & (x < x.max(axis=0))).all(axis=1) & (x.shape[1] > 0)


def _level_indices(x: Floats) -> Ints:
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in x.T])


def _nearly_orthogonal(levels: Ints) -> bool:
    """A two-level design is still one after it has lost a run."""
    balanced = (np.abs(levels.mean(axis=0) / levels.max(axis=0) - 0.5) < 0.2).all()
    return bool(balanced and np.abs(np.corrcoef(levels.T) - np.eye(levels.shape[1])).max() <= 0.35)


def _is_orthogonal_array(levels: Ints) -> bool:
    """Every two factors meet in proportion at all their levels. One factor may repeat a level (a dummy level)."""
    counts = [np.bincount(column) for column in levels.T]
    if not all(2 <= len(count) <= _MOST_LEVELS for count in counts) or sum(np.ptp(count) > 0 for count in counts) > 1:
        return False
    for first, second in combinations(range(len(counts)), 2):
        expected = np.outer(counts[first], counts[second]).ravel()
        met = np.bincount(levels[:, first] * len(counts[second]) + levels[:, second], minlength=len(expected))
        if (met * len(levels) != expected).any():
            return False
    return True


def _is_definitive(data: Data, levels: Ints) -> bool:
    """Each numeric factor is at its middle level in just two settings, besides the centre."""
    numeric = numeric_columns(data.factors)
    settings = np.unique(levels, axis=0)
    three_levels = (_level_indices(data.x).max(axis=0) == [1 if f.categorical else 2 for f in data.factors]).all()
    if len(data.factors) < 4 or not numeric.size or not three_levels or not np.ptp(settings, axis=0).all():
        return False
    return bool(((settings[:, numeric] == 1).sum(axis=0) == 2).all()) and _nearly_orthogonal(settings)


def _two_level_terms(data: Data, centre: Bools, signs: Floats) -> list[_Term]:
    """The main effects; in a regular design also one interaction for each alias chain; and the curvature."""
    names = [factor.name for factor in data.factors]
    coded = np.zeros(data.x.shape)
    coded[~centre] = signs
    for column, factor in enumerate(data.factors):
        if factor.categorical:
            coded[:, column] = np.where(data.x[:, column] > data.x[:, column].min(), 1, -1)
    terms = [_Term(name, coded[:, [column]]) for column, name in enumerate(names)]
    chains = {_chain(signs[:, column]): term for column, term in enumerate(terms)}
    highest = len(names) if len(names) <= 5 else 3
    for order in range(2, highest + 1 if _is_regular(signs) else 0):
        for members in map(list, combinations(range(len(names)), order)):
            name, product = ":".join(names[member] for member in members), signs[:, members].prod(axis=1)
            if _chain(product) not in chains and np.ptp(product) > 0:
                terms.append(_Term(name, coded[:, members].prod(axis=1, keepdims=True)))
                chains[_chain(product)] = terms[-1]
            elif order == 2:
                chains[_chain(product)].aliases.append(name)
    if centre.any():
        terms.append(_Term(_CURVATURE, (~centre)[:, None] * 2.0))  # the corners less the centre
    return terms


def _chain(signs: Floats) -> bytes:
    """Equal for two effects that the design cannot tell apart."""
    return (signs == signs[0]).tobytes()


def _is_regular(signs: Floats) -> bool:
    """Two effects are either independent or the same; in a Plackett-Burman design they overlap in part."""
    if signs.shape[1] > _MOST_FACTORS_WITH_INTERACTIONS:
        return False
    first, second = np.triu_indices(signs.shape[1], 1)
    columns = np.column_stack([np.ones(len(signs)), signs, signs[:, first] * signs[:, second]])
    return bool(np.isin(np.abs(columns.T @ columns), [0, len(signs)]).all())


def _array_terms(data: Data, levels: Ints) -> list[_Term]:
    """Each factor as orthogonal polynomial contrasts, with the range of its level means as its effect."""
    terms = []
    for factor, level in zip(data.factors, levels.T, strict=True):
        contrasts = np.linalg.qr(np.vander(level - level.mean(), level.max() + 1, increasing=True))[0][:, 1:]
        terms.append(_Term(factor.name, contrasts, float(np.ptp(np.bincount(level, data.y) / np.bincount(level)))))
    return terms


def _effects(data: Data, candidates: list[_Term]) -> Columns:
    from scipy.special import fdtrc

    matrix = (data.blocks[:, None] == np.unique(data.blocks)).astype(float)
    terms, places = [], []
    for term in candidates:  # those that the blocks have used up are left out
        wider = np.column_stack([matrix, term.columns])
        if np.linalg.matrix_rank(wider) == wider.shape[1]:
            terms.append(term)
            places.append(np.arange(matrix.shape[1], wider.shape[1]))
            matrix = wider
    y = data.y - data.y.mean()
    inverse = np.linalg.inv(matrix.T @ matrix)
    coefficients = inverse @ matrix.T @ y
    ss = np.array([coefficients[at] @ np.linalg.solve(inverse[np.ix_(at, at)], coefficients[at]) for at in places])
    df = np.array([len(at) for at in places])
    error_df: float = len(y) - matrix.shape[1]
    if error_df >= 2:
        error, variance = "residual", ((y - matrix @ coefficients) ** 2).sum() / error_df
    else:
        contrasts = (coefficients / np.sqrt(np.diag(inverse)))[len(np.unique(data.blocks)) :]
        error, variance, error_df = "Lenth", pseudo_standard_error(contrasts) ** 2, len(contrasts) / 3
    f = ss / df / (variance if variance > 1e-20 * (y @ y) else np.nan)
    effects = [
        2 * coefficients[at[0]] if term.effect is None else term.effect for term, at in zip(terms, places, strict=True)
    ]
    order = np.argsort(-np.abs(effects).round(12), kind="stable")
    return {
        "term": [terms[index].name for index in order],
        "rank": np.arange(1, len(terms) + 1),
        "effect": np.array(effects)[order],
        "ss": ss[order],
        "df": df[order],
        "contribution_pct": 100 * ss[order] / (y @ y),
        "f": f[order],
        "p": fdtrc(df, error_df, f)[order],
        "error": [error] * len(terms),
        "aliases": [listing(terms[index].aliases) for index in order],
    }


def _level_means(data: Data) -> Columns:
    """Range analysis: the sums (K) and means (k) at each level, and each factor's range of means (R)."""
    rows = []
    for factor, column in zip(data.factors, data.x.T, strict=True):
        values, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        sums = np.bincount(level, data.y)
        for value, count, total in zip(values, counts, sums, strict=True):
            label = factor.levels[int(value)] if factor.categorical else f"{value:g}"
            rows.append((factor.name, label, int(count), total, total / count, np.ptp(sums / counts)))
    names = ("factor", "level", "n", "sum", "mean", "range")
    return {name: list(cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True)}
