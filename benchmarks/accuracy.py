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

# The textbook's: every term, in the factors as typed, with no limit on what it predicts.
QUADRATIC = Regressor({"family": "rsm", "order": "quadratic"}, scale="linear", limits=(None, None), y_transform="none")


def setting_scores(table: pd.DataFrame, spec: dict) -> Iterator[dict]:
    """Leaves out each setting in turn, and yields the scores on it. The table's last column is the response."""
    x = table.iloc[:, :-1]
    y = table.iloc[:, -1]
    middle = (x.max() + x.min()) / 2
    half_range = (x.max() - x.min()) / 2
    central = ((x - middle).abs() < NEAR_CENTRE * half_range).all(axis=1)
    for rows in x[~central].groupby(list(x)).groups.values():
        try:
            quadratic = QUADRATIC.fit(x.drop(rows), y.drop(rows))
        except InputError:
            continue
        model = Regressor(spec, 0).fit(x.drop(rows), y.drop(rows))
        observed = y[rows].to_numpy()
        low, high = model.predict_interval(x.loc[rows])
        yield {
            "mse": np.square(model.predict(x.loc[rows]) - observed).mean(),
            "quadratic_mse": np.square(quadratic.predict(x.loc[rows]) - observed).mean(),
            "covered": ((low <= observed) & (observed <= high)).mean(),
            "width": (high - low).mean(),
        }


def study_scores(path: Path, spec: dict) -> list[float]:
    """The log RMSE ratio, the coverage and the intervals' width in RMSEs, each averaged over a study's responses."""
    meta = json.loads(path.read_text(encoding="utf-8"))
    table = pd.read_csv(path.with_name("data.csv"))
    factors = [factor["name"] for factor in meta["factors"]]
    scores = []
    for response in meta["responses"]:
        measured = table[[*factors, response["name"]]].dropna()
        means = pd.DataFrame(setting_scores(measured, spec)).mean()
        log_ratio = np.log(means["mse"] / means["quadratic_mse"]) / 2
        relative_width = means["width"] / means["mse"] ** 0.5
        scores.append([log_ratio, means["covered"], relative_width])
    return np.mean(scores, axis=0).tolist()


def main() -> None:
    studies = sorted(Path(sys.argv[1]).glob("*/meta.json"))
    for text in sys.argv[2:] or ['{"family": "gp"}']:
        spec = json.loads(text)
        scores = Parallel(-1)(delayed(study_scores)(path, spec) for path in studies)
        log_ratios, covered, widths = np.transpose(scores)
        ratio = np.exp(log_ratios.mean())
        worst = np.exp(log_ratios.max())
        intervals = f"covers {covered.mean():.1%}; {np.median(widths):.1f} RMSEs wide"
        print(f"{text}: {ratio:.3f}; worst {worst:.2f}; {intervals}", flush=True)


if __name__ == "__main__":
    main()
