"""Small designs and shortcuts that several test files use."""

from itertools import combinations, product

import numpy as np
import pandas as pd

import extractml

# One quick spec of every family.
FAMILIES = {
    "mean": {"family": "mean"},
    "linear": {"family": "linear"},
    "stepwise": {"family": "stepwise", "order": "quadratic"},
    "rsm": {"family": "rsm", "order": "auto", "reduce": "p-value"},
    "lssvm": {"family": "lssvm"},
    "svr": {"family": "svr", "epsilon": 0.05, "sigma2": 8},
    "ann": {"family": "ann", "hidden": [3], "restarts": 2, "epochs": 30},
    "gp": {"family": "gp"},
}


def face_centred(y=None):
    """Two factors at three levels, with the centre three times."""
    table = pd.DataFrame({"a": [-1, 1, -1, 1, -1, 1, 0, 0, 0, 0, 0], "b": [-1, -1, 1, 1, 0, 0, -1, 1, 0, 0, 0]})
    return table if y is None else table.assign(y=y)


def box_behnken(factors=3, centres=3):
    rows = []
    for pair, signs in product(combinations(range(factors), 2), product((-1, 1), repeat=2)):
        rows.append(np.zeros(factors))
        rows[-1][list(pair)] = signs
    return pd.DataFrame([*rows, *np.zeros((centres, factors))], columns=list("abcdef"[:factors]))


def central_composite(factors=2, centres=4):
    alpha = round(2 ** (factors / 4), 3)
    rows = [*product((-1, 1), repeat=factors), *alpha * np.eye(factors), *-alpha * np.eye(factors)]
    return pd.DataFrame([*rows, *np.zeros((centres, factors))], columns=list("abcdef"[:factors])) + 0.0


def noise(count, sd=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, sd, count)


def fitted(config, **options):
    return extractml.fit(config, jobs=1, **options).runs[0]


def said(result, code):
    """The messages of a run's or a result's findings with this code, joined."""
    return " ".join(finding.message for finding in result.findings if finding.code == code)
