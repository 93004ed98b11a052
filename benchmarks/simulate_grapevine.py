"""Writes data/grapevine-simulated.csv: made-up numbers in the layout of the grapevine paper's survey.

    python benchmarks/simulate_grapevine.py > data/grapevine-simulated.csv

Only the layout and the rough magnitudes follow the paper. Nothing here is a measurement.
"""

import sys

import numpy as np
import pandas as pd

CULTIVARS, ORGANS, HARVESTS = 70, ("leaf", "stem"), ("july", "august", "september", "october")
SAMPLES, REPLICATES = 630, 3
# Typical values, in mg/kg.
ASSAYS = {"trc": 5000, "tfc": 6000, "taa": 11000}
PHENOLICS = {
    **{"gal": 70, "cat": 700, "pc": 90, "rut": 600, "iq": 220, "mc": 60},
    **{"oc": 900, "com": 300, "res": 120, "que": 400, "nar": 35, "kae": 110},
}


def grapevine_table(seed: int = 0) -> pd.DataFrame:
    """Every cultivar, organ and harvest has a sample, and each cultivar has one more: 630, each in triplicate."""
    rng = np.random.default_rng(seed)
    cells = np.indices((CULTIVARS, len(ORGANS), len(HARVESTS))).reshape(3, -1).T
    extra = cells.reshape(CULTIVARS, -1, 3)[np.arange(CULTIVARS), rng.integers(len(cells) // CULTIVARS, size=CULTIVARS)]
    cells = np.vstack([cells, extra])
    cultivar, organ, harvest = cells[np.lexsort(cells.T[::-1])].T

    # Three hidden pathways, whose activity depends on the cultivar, the organ at that harvest, and the vine itself.
    pathways = (
        rng.normal(0, 0.5, (CULTIVARS, 3))[cultivar]
        + rng.normal(0, 0.6, (len(ORGANS), len(HARVESTS), 3))[organ, harvest]
        + rng.normal(0, 0.4, (SAMPLES, 3))
    )

    def measured(values: np.ndarray) -> np.ndarray:
        return np.repeat(values, REPLICATES) * rng.lognormal(0, 0.03, SAMPLES * REPLICATES)

    table = {
        "sample": np.repeat(np.arange(1, SAMPLES + 1), REPLICATES),
        "cultivar": np.repeat([f"c{number + 1:02}" for number in cultivar], REPLICATES),
        "organ": np.repeat(np.array(ORGANS)[organ], REPLICATES),
        "harvest": np.repeat(np.array(HARVESTS)[harvest], REPLICATES),
    }
    for (name, typical), activity in zip(ASSAYS.items(), pathways.T, strict=True):
        table[name] = measured(typical * np.exp(0.4 * activity)).round().astype(int)
    for name, typical in PHENOLICS.items():
        # A compound needs a precursor and an enzyme, both of which saturate, and is scarcer in stems.
        precursor, enzyme = 1 / (1 + np.exp(-rng.normal(0, 1.3, (2, 3)) @ pathways.T))
        in_organ = np.array([1, rng.uniform(0.05, 0.6)])[organ]
        in_cultivar = rng.lognormal(0, 0.15, CULTIVARS)[cultivar]
        amount = 5 * typical * precursor * enzyme * in_organ * in_cultivar * rng.lognormal(0, 0.08, SAMPLES)
        table[name] = measured(amount).round(1)
    return pd.DataFrame(table)


if __name__ == "__main__":
    grapevine_table().to_csv(sys.stdout, index=False, lineterminator="\n")
