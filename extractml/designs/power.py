"""How large an effect a plan would detect, before any row is made."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import fdtri, ncfdtrinc

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.config.models.polynomial import Term
from extractml.config.study import Config
from extractml.designs.plan import DesignPlan
from extractml.designs.space import DesignSpace
from extractml.errors import InputError, nearest
from extractml.experiment.terms import term_name
from extractml.text import plain, unused_name

_ALPHA = 0.05
_POWER = 0.8
_TOLERANCE = 1e-6  # settings are rounded, so columns that should be dependent differ in their last digits
_KINDS = {
    "main effect": "a factor's effect from low to high",
    "interaction": "an interaction",
    "curvature": "a curvature (centre against ends)",
    "blending": "a blending effect (in a half-and-half blend)",
}


def detectable_effects(config: Config, spec: DesignSpec, plan: DesignPlan) -> pd.DataFrame:
    """Finds the size at which each term's two-sided t test, at the 5% level, succeeds four times in five.

    A term's size is how far it moves the response between its extremes: twice the coefficient of a coded factor or an
    interaction, and once that of a square. For a categorical factor it is the difference between two levels.

    Returns:
        `term`, `kind`, `sds` (the size in SDs of one row), and the size in the units of each response that has a
        `design.sd`. It has no row for a term that the plan cannot test.
    """
    table = pd.DataFrame(_sizes(spec, plan), columns=["term", "kind", "sds"])
    for response, sd in _expected_sds(config, spec).items():
        table[unused_name(response, table)] = sd * table["sds"]
    return table


def describe_detectable(config: Config, detectable: pd.DataFrame) -> list[str]:
    """Says how large the hardest term of each kind has to be."""
    if detectable.empty:
        return []
    assert config.design is not None
    sds = _expected_sds(config, config.design)
    lines = [f"Smallest effects that the plan detects with {_POWER:.0%} power (p < {_ALPHA}), in SDs of one run:"]
    for kind, size in detectable.groupby("kind", sort=False)["sds"].max().items():
        line = f"  {_KINDS[str(kind)]}: {size:.2f}"
        for response, sd in sds.items():
            line += f"; {response} {plain(size * sd, 3)} {config.responses[response].unit or ''}".rstrip()
        lines.append(line)
    if not sds:
        lines.append("  To have them in the response's units, give the SD of repeated runs as `design.sd`.")
    return lines


def _sizes(spec: DesignSpec, plan: DesignPlan) -> list[tuple[str, str, float]]:
    """The name, kind and detectable size of each term that can be tested."""
    if spec.design_type.is_adaptive:
        return []
    space = plan.space
    terms = space.terms(plan.order)
    later_blocks = plan.all_blocks[:, None] == np.unique(plan.all_blocks)[1:]
    matrix = np.hstack([space.model_matrix(terms, plan.all_rows), later_blocks])
    _, singular, directions = np.linalg.svd(matrix, full_matrices=False)
    kept = singular > _TOLERANCE * singular[0]
    df = len(matrix) - kept.sum()
    if df < 1:
        return []
    # t² is F with 1 and df degrees of freedom, and its noncentrality is (effect / standard error)².
    standard_errors_needed = np.sqrt(ncfdtrinc(1, df, 1 - _POWER, fdtri(1, df, 1 - _ALPHA)))

    rows = []
    names = [factor.name for factor in space.factors]
    starts = np.cumsum([0, *(space.model_matrix([term], plan.x[:1]).shape[1] for term in terms)])
    for term, start, end in zip(terms, starts, starts[1:], strict=False):
        kind = _kind(space, term)
        own = directions[kept, start:end]
        is_estimable = np.allclose(np.square(own).sum(axis=0), 1, atol=_TOLERANCE)
        if kind and is_estimable:
            contrasts = _contrasts(space, term) @ own.T / singular[kept]
            standard_error = np.linalg.norm(contrasts, axis=-1).max()
            rows.append((term_name(term, names), kind, float(standard_errors_needed * standard_error)))
    return rows


def _kind(space: DesignSpace, term: Term) -> str | None:
    """A key of `_KINDS`. None for a term that has no size of its own, such as a component's."""
    in_blend = sum(column in space.blend for column in term)
    if len(term) == in_blend == 2:
        return "blending"
    if in_blend or len(term) not in (1, 2):
        return None
    if len(term) == 1:
        return "main effect"
    if term[0] == term[1]:
        return "curvature"
    return "interaction"


def _contrasts(space: DesignSpace, term: Term) -> Floats:
    """The differences in the term's columns between each two of its extreme settings."""
    if term[0] in space.blend:
        return np.array([[0.25]])
    columns = sorted(set(term))
    levels = [range(len(space.factors[column].levels)) or (-1, 0, 1) for column in columns]
    combinations = np.array(list(product(*levels)))
    coded = np.zeros((len(combinations), len(space.factors)))
    coded[:, columns] = combinations
    values = space.model_matrix([term], space.exact(coded))
    if len(term) > 1:
        return values - values[0]  # pairs of combinations would be too many, and are much alike
    return values[:, None] - values


def _expected_sds(config: Config, spec: DesignSpec) -> dict[str, float]:
    """The SD of one row, for each response that has one."""
    if spec.sd is None:
        return {}
    if not isinstance(spec.sd, dict):
        if len(config.responses) > 1:
            example = f"{{{next(iter(config.responses))}: {spec.sd:g}}}"
            raise InputError(f"design.sd: say which response it belongs to, as in `sd: {example}`.", key="design.sd")
        return dict.fromkeys(config.responses, spec.sd)
    for name in spec.sd:
        if name not in config.responses:
            message = f"design.sd: there is no response '{name}'. {nearest(name, config.responses)}"
            raise InputError(message, key="design.sd")
    return spec.sd
