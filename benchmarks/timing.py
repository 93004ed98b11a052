"""What the benchmarks share. Import it first: it holds BLAS to one thread."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")

ROOT = Path(__file__).parents[1]

_BASELINE = """
import sys
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
table = pd.read_csv(sys.argv[1]).set_axis(list("abcdy"), axis=1)
print(anova_lm(smf.ols("y ~ (a + b + c + d)**2 + I(a**2) + I(b**2) + I(c**2) + I(d**2)", table).fit(), typ=3))
"""


def best_of(work: Callable[[], object], repeats: int = 5) -> float:
    """The least wall-clock seconds over several tries."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def process(arguments: list[object], repeats: int = 5) -> float:
    """Seconds for a whole Python process, started each time in an empty folder."""

    def once() -> None:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)

    return best_of(once, repeats)


def command(*arguments: object, repeats: int = 5) -> float:
    """Seconds for an extractml command, with an empty runs directory."""
    return process(["-m", "extractml", *arguments], repeats)


def baseline() -> float:
    """Seconds for a minimal pandas and statsmodels script that prints the ANOVA of pomelo-peel.csv."""
    return process(["-c", _BASELINE, ROOT / "data" / "pomelo-peel.csv"])


def verdict(
    name: str, figure: float, unit: str, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    met = (at_least is None or figure >= at_least) and (at_most is None or figure <= at_most)
    target = f"at least {at_least:g}" if at_least is not None else f"at most {at_most:g}"
    print(f"{name}: {figure:,.2f} {unit} (target: {target}; {'met' if met else 'MISSED'})", flush=True)
