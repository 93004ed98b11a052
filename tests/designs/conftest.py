import pytest
import yaml

from extractml import design


@pytest.fixture
def write(tmp_path):
    """Writes a config, with a count of coded factors a, b, c... or their mapping."""

    def write(factors, responses=("y",), dataset=None, **spec):
        if isinstance(factors, int):
            factors = {
                f"x{index}" if factors > 8 else "abcdefgh"[index]: {"low": -1, "high": 1} for index in range(factors)
            }
        config = {"factors": factors, "responses": responses, "design": spec, "dataset": dataset}
        (tmp_path / "plan.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
        return tmp_path / "plan.yaml"

    return write


@pytest.fixture
def plan(write):
    return lambda *arguments, **spec: design(write(*arguments, **spec))


@pytest.fixture
def matrix(plan):
    """The factors' columns of a design."""
    return lambda *arguments, **spec: plan(*arguments, **spec).table.drop(columns=["run", "y"]).to_numpy(float)
