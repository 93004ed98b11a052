"""What differs between the versions of pandas that we accept."""

from typing import Any

import pandas as pd

# Keywords for `read_csv`. Before 3.1 it gets a number's last digit wrong unless told; since then, telling it warns.
EXACT_FLOATS: dict[str, Any] = {}
if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
    EXACT_FLOATS["float_precision"] = "round_trip"
