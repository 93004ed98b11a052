"""A model's error on unseen settings of published studies, as a share of the full quadratic's, and its intervals.

Usage: python benchmarks/accuracy.py FOLDER [SPEC...]

FOLDER is laid out as for studies.py. A SPEC is JSON, such as '{"family": "ann"}'; the default is gp. Each setting is
left out with its replicates, apart from those near the centre and those that the quadratic needs.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from extractml import InputError
from extractml.experiment.design_structure import NEAR_CENTRE
from extractml.sklearn import Regressor


def left_out(runs: pd.DataFrame, spec: dict) -> Iterator[dict]:
    x, y = runs.iloc[:, :-1], runs.iloc[:, -1]
    central = ((x - (x.max() + x.min()) / 2).abs() < NEAR_CENTRE * (x.max() - x.min()) / 2).all(axis=1)
    for rows in x[~central].groupby(list(x)).groups.values():
        try:
            quadratic = Regressor({"family": "rsm"}).fit(x.drop(rows), y.drop(rows))
        except InputError:
            continue
        model, truth = Regressor(spec, 0).fit(x.drop(rows), y.drop(rows)), y[rows].to_numpy()
        low, high = model.predict_interval(x.loc[rows])
        yield {
            "mse": np.square(model.predict(x.loc[rows]) - truth).mean(),
            "quadratic": np.square(quadratic.predict(x.loc[rows]) - truth).mean(),
            "covered": ((low <= truth) & (truth <= high)).mean(),
            "width": (high - low).mean(),
        }


def study_score(path: Path, spec: dict) -> list[float]:
    """Averaged over its responses."""
    meta, table = json.loads(path.read_text(encoding="utf-8")), pd.read_csv(path.with_name("data.csv"))
    factors, scores = [factor["name"] for factor in meta["factors"]], []
    for response in meta["responses"]:
        means = pd.DataFrame(left_out(table[[*factors, response["name"]]].dropna(), spec)).mean()
        scores.append(
            [np.log(means["mse"] / means["quadratic"]) / 2, means["covered"], means["width"] / means["mse"] ** 0.5]
        )
    return np.mean(scores, axis=0).tolist()


if __name__ == "__main__":
    studies = sorted(Path(sys.argv[1]).glob("*/meta.json"))
    for text in sys.argv[2:] or ['{"family": "gp"}']:
        logs, covered, widths = np.transpose(
            Parallel(-1)(delayed(study_score)(path, json.loads(text)) for path in studies)
        )
        print(f"{text}: {np.exp(logs.mean()):.3f}; covers {covered.mean():.1%}; {np.median(widths):.1f} RMSEs wide")
