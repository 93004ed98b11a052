"""Duncan's test on 8 levels and 12 responses, as a whole command. Run: python benchmarks/lab.py"""

import tempfile
from pathlib import Path

import timing  # isort: skip
import numpy as np
import pandas as pd


def trial_table() -> pd.DataFrame:
    """Simulated: 8 levels in triplicate."""
    generator = np.random.default_rng(0)
    levels = np.repeat(np.arange(20, 100, 10), 3)
    responses = {
        f"compound {index + 1}": (20 - ((levels - peak) / 20) ** 2 + generator.normal(0, 0.5, len(levels))).round(2)
        for index, peak in enumerate(np.linspace(40, 80, 12))
    }
    return pd.DataFrame({"ethanol": levels, **responses})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "trial.csv"
        trial_table().to_csv(table, index=False)
        baseline = timing.baseline()
        for name, options in {"table": (), "table and figure": ("--figure", "letters.png")}.items():
            seconds = timing.command("single-factor", table, "--test", "duncan", *options)
            timing.verdict(f"Duncan, 8 levels, 12 responses, {name}", seconds / baseline, "baselines", at_most=3)


if __name__ == "__main__":
    main()
