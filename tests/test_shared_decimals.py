import math

import pytest

from extractml.text import with_shared_decimals


@pytest.mark.parametrize(
    ("numbers", "written"),
    [
        ((23.594, 5.269, 41.92), "23.59|5.27|41.92"),
        ((8.1234, 5.2691, 11.0042), "8.123|5.269|11.004"),
        ((2.5, -0.0, 17.25), "2.500|0.000|17.250"),
        ((12345.6, 980.2, 23711.1), "12346|980|23711"),
        ((23.594, math.nan, math.nan), "23.59||"),
        ((math.nan, math.nan), "|"),
        ((20.5, 0.0012, 41.92), "20.50|0.001200|41.92"),  # 0.00 would hide that the limit is above 0
        ((5.0, 0.02, 1250.0), "5.000|0.02000|1250"),
        ((2e-7, 1e-7, 3e-7), "2e-07|1e-07|3e-07"),
    ],
)
def test_an_estimate_and_its_limits_share_their_decimals_unless_their_sizes_are_far_apart(numbers, written):
    assert "|".join(with_shared_decimals(numbers)) == written
