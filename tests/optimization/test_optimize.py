import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import linprog

import extractml
from extractml.experiment.data import Factor
from extractml.experiment.explored_region import ExploredRegion
from tests.helpers import box_behnken, central_composite, face_centred, fitted, noise, said

UNCHECKED = {"scheme": "none"}


@pytest.fixture
def best(study):
    """Optimizes exact surfaces on a design, each given as `response=formula`."""

    def best(design, optimize=None, factors=None, **formulas):
        table = design.assign(**{name: design.eval(formula) for name, formula in formulas.items()})
        config = study(
            table,
            responses=list(formulas),
            factors=factors or list(design),
            optimize=optimize or {},
            validation=UNCHECKED,
        )
        return extractml.optimize(config, how_sure=False, jobs=1)

    return best


def top(result, *columns):
    return result.table.loc[0, list(columns)].tolist()


def test_the_pomelo_optimum_is_its_stationary_point(root, cli):
    reference = json.loads((root / "tests" / "reference" / "pomelo-peel.json").read_text())["stationary_point"]
    assert cli("example", "pomelo-peel", "-o", "demo").status == 0
    run = cli("fit", "demo/pomelo-peel.yaml", "--jobs", 1).out.strip()
    assert cli("compare", run).table.set_index("model")["train_r2"]["rsm"] == pytest.approx(0.9766, abs=5e-5)
    table = cli("optimize", "demo/pomelo-peel.yaml", "--model", "rsm").table
    assert list(table)[:10] == ["rank", *reference, "tfc_predicted", "tfc_low", "tfc_high", "desirability", "outside"]
    assert table.loc[0, list(reference)].to_dict() == pytest.approx(reference, rel=1e-5)
    assert (table["tfc_low"] == table[["tfc_textbook_low", "tfc_cv_low"]].min(axis=1)).all()
    assert table["desirability"].is_monotonic_decreasing and table["desirability"].is_unique
    every = cli("optimize", run, "--model", "all").table.set_index("model")
    assert all(every[f"tfc_by_{label}"].idxmax() == label for label in every.index) and len(every) == 4


@pytest.mark.parametrize(
    ("formula", "value"), [("50 + a + 3 * a**2 - 2 * b**2", 54), ("50 + 8 * a - a**2 - 2 * b**2", 57)]
)
def test_a_saddle_or_a_far_peak_gives_the_edge(best, formula, value):
    result = best(face_centred(), y=formula)
    assert top(result, "a", "b", "y_predicted") == pytest.approx([1, 0, value], abs=1e-6)
    assert "higher a" in said(result, "on-edge") and " b" not in said(result, "on-edge").partition("Explore")[
        2
    ].replace("before", "")


def test_no_edge_is_reported_inside_or_at_a_physical_limit(best):
    assert not said(best(face_centred(), y="-(a - 0.5)**2 - b**2"), "on-edge")
    assert not said(best(face_centred(), factors={"a": {"limits": [-5, 1]}, "b": {}}, y="a - b**2"), "on-edge")


@pytest.mark.parametrize(
    ("optimize", "point", "outside"),
    [
        ({}, [1, 1], False),
        ({"region": "factorial"}, [1, 1], False),
        ({"region": "range"}, [1.414, 1.414], True),
        ({"bounds": {"a": [-1, 0]}}, [0, 1.414], False),
        ({"bounds": {"a": [0, 3]}}, [3, 1.414], True),
        ({"fixed": {"b": -1}}, [1, -1], False),
        ({"constraints": [{"terms": {"a": 1, "b": 2}, "at_most": 0}], "region": "factorial"}, [1, -0.5], False),
        ({"constraints": [{"terms": {"a": 1, "b": -1}, "equals": 1}], "region": "factorial"}, [1, 0], False),
    ],
)
def test_regions(best, optimize, point, outside):
    assert top(best(central_composite(), optimize, y="a + b"), "a", "b", "outside") == pytest.approx(
        [*point, outside], abs=1e-6
    )


def test_a_box_behnken_corner_is_not_explored(best):
    assert top(best(box_behnken(), y="a + b + c"), "y_predicted") == pytest.approx([2])
    with pytest.raises(extractml.InputError, match="region: range"):
        best(box_behnken(), {"fixed": {"a": 1, "b": 1, "c": 1}}, y="a")


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 9))
def test_the_hull_agrees_with_linear_programming(seed, count):
    rng = np.random.default_rng(seed)
    runs, points = (
        rng.uniform(0, 10.0 ** np.arange(count), (20, count)),
        rng.uniform(0.2, 0.9, (15, count)) * 10.0 ** np.arange(count),
    )
    hull = ExploredRegion.of((Factor("x"),) * count, runs)
    system = np.vstack([(runs / runs.max(axis=0)).T, np.ones(20)])
    inside = np.array(
        [linprog(np.zeros(20), A_eq=system, b_eq=[*point / runs.max(axis=0), 1]).success for point in points]
    )
    assert hull.holds(runs).all() and hull.holds(points)[inside].all()
    assert count > 7 or not hull.holds(points)[~inside].any()


def test_conflicting_limits_are_named_with_a_compromise(study, cli):
    table = face_centred().eval("y1 = a\ny2 = -a")
    goals = {"y1": {"at_least": 0.5}, "y2": {"at_least": 0.5}}
    done = cli("optimize", study(table, responses=["y1", "y2"], optimize={"goals": goals}))
    assert done.status == 2 and all(text in done.err for text in ("y1 ≥ 0.5", "y2 ≥ 0.5", "conflict", "a = 0 (coded),"))
    assert "even alone (at best 1)" in cli("optimize", "study.yaml", "--set", "optimize.goals.y1.at_least=2").err


def test_a_hard_limit_holds_exactly(best):
    result = best(face_centred(), {"goals": {"y": {"goal": "range", "at_least": 0.3}, "a": "minimize"}}, y="a - b**2")
    assert top(result, "a", "b") == pytest.approx([0.3, 0], abs=1e-5) and (result.table["y_predicted"] >= 0.3).all()


def test_observed_ramps_give_derringer_and_suichs_d(best):
    goals = {
        "y": {"ramp": "observed", "weight": 2, "importance": 5},
        "z": {"target": 0.25, "ramp": [-1, 0.5], "importance": 1},
        "a": {"goal": "minimize", "ramp": "observed"},
    }
    result = best(face_centred(), {"goals": goals}, y="a - b**2", z="b")

    def d(table):
        y, z = table["a"] - table["b"] ** 2, table["b"]
        parts = ((y + 2) / 3) ** 10 * np.minimum((z + 1) / 1.25, (0.5 - z) / 0.25).clip(0) * ((1 - table["a"]) / 2) ** 3
        return parts ** (1 / 9)

    grid = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (100_000, 2)), columns=["a", "b"])
    assert result.table["desirability"].tolist() == pytest.approx(d(result.table))
    assert d(grid).max() <= result.table["desirability"][0] < d(grid).max() + 1e-3


def test_default_ramps_do_not_tie_above_the_best_run(best):
    peak = "10 - (a - 0.5)**2 - (b - 0.5)**2"
    assert top(best(face_centred(), y=peak), "a", "b", "desirability") == pytest.approx([0.5, 0.5, 1], abs=1e-5)
    assert said(best(face_centred(), {"goals": {"y": {"ramp": "observed"}}}, y=peak), "tied-optima")


def test_entropy_weights(best):
    result = best(face_centred(), {"combine": "entropy", "goals": {"z": "minimize"}}, y="a**2 + b", z="a + 2 * b")
    values = face_centred().eval("y = a**2 + b\nz = -(a + 2 * b)")[["y", "z"]]
    scaled = (values - values.min()) / (values.max() - values.min())
    weights = 1 - stats.entropy(scaled) / np.log(11)
    assert top(result, "desirability") == pytest.approx([(scaled @ weights).max() / weights.sum()])


def test_the_pareto_front_of_two_peaks_is_the_line_between_them(best):
    front = best(
        face_centred(), {"combine": "pareto", "solutions": 12}, y="-(a - 0.5)**2 - b**2", z="-(a + 0.5)**2 - b**2"
    ).table
    assert len(front) == 12 and front["b"].abs().max() < 1e-4
    assert (front["a"].min(), front["a"].max()) == pytest.approx((-0.5, 0.5), abs=5e-3)
    ordered = front.sort_values("y_predicted")
    assert ordered["z_predicted"].is_monotonic_decreasing


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1000))
def test_stepped_conditions_are_the_best_of_the_whole_grid(best, seed):
    u, v, w = np.random.default_rng(seed).uniform(-1.2, 1.2, 3)
    formula = f"-(a - {u})**2 - 3 * (a + b - {v})**2 - (c - {w})**2"
    factors = {"a": {"step": 0.25, "limits": [-0.6, 5]}, "b": {"step": 0.1}, "c": {"step": 0.5}}
    table = best(box_behnken(), factors=factors, y=formula).table
    grid = pd.MultiIndex.from_product(
        [np.arange(-2, 5) / 4, np.arange(-10, 11) / 10, np.arange(-2, 3) / 2], names=list("abc")
    ).to_frame(index=False)
    grid = grid[grid.abs().sum(axis=1) <= 2 + 1e-9]
    assert len(table.merge(grid)) == len(table) and table["y_predicted"].tolist() == pytest.approx(table.eval(formula))
    assert table["y_predicted"][0] == pytest.approx(grid.eval(formula).max())


@pytest.mark.parametrize("step", [None, 5])
@pytest.mark.parametrize("method", ["auto", "ga"])
def test_a_blend_keeps_its_total(best, step, method):
    shares = [[6, 0, 0], [0, 6, 0], [0, 0, 6], [3, 3, 0], [3, 0, 3], [0, 3, 3], [2, 2, 2]]
    design = pd.DataFrame(np.array(shares) * 100 / 6, columns=list("abc"))
    table = best(
        design, {"method": method, "region": "range"}, {name: {"step": step} for name in "abc"}, y="a * b + 20 * a"
    ).table
    assert table[list("abc")].sum(axis=1).tolist() == pytest.approx([100] * len(table)) and (
        table[list("abc")] >= 0
    ).all(axis=None)
    assert table.loc[0, list("abc")].tolist() == pytest.approx([60, 40, 0], abs=0.1)


def test_the_best_level_is_found_or_held(root, study):
    table = pd.read_csv(root / "tests" / "reference" / "categorical.csv")
    config = study(
        table, responses=["tpc"], factors={"solvent": {"type": "categorical"}, "temperature_c": {}, "time_min": {}}
    )
    held = [
        extractml.optimize(config, overrides=[f"optimize.fixed.solvent={level}"]).table.iloc[0]
        for level in table["solvent"].unique()
    ]
    assert [row["solvent"] for row in held] == list(table["solvent"].unique())
    winner = max(held, key=lambda row: row["tpc_predicted"])
    assert top(extractml.optimize(config), "solvent", "tpc_predicted") == [
        winner["solvent"],
        pytest.approx(winner["tpc_predicted"]),
    ]


@pytest.mark.parametrize("method", ["ga", "foa", "ifoa"])
def test_population_searches_write_their_history(best, method):
    result = best(face_centred(), {"method": method, "generations": 60}, y="-(a - 0.3)**2 - b**2")
    history = pd.read_csv(result.run.path / "optimize" / "best-convergence.csv")
    assert top(result, "a", "b") == pytest.approx([0.3, 0], abs=0.03)
    assert len(history) == 60 and history["y_predicted"].is_monotonic_increasing


def test_windows_and_the_chance_of_meeting_a_limit(best, study, pomelo):
    # Desirability runs from the worst run, -2, to 0; 5% of that is 0.1.
    assert top(best(face_centred(), y="-a**2 - b**2"), "a_from", "a_to") == pytest.approx(
        [-(0.1**0.5), 0.1**0.5], abs=0.01
    )
    row = extractml.optimize(study(pomelo)).table.iloc[0]
    for limit, chance in ((row["y_low"], 0.975), (row["y_predicted"] - 1e-6, 0.5)):
        assert top(
            extractml.optimize("study.yaml", overrides=[f"optimize.goals.y.at_least={limit}"]), "chance"
        ) == pytest.approx([chance], abs=2e-3)


def test_changing_the_goals_does_not_refit(study, pomelo, monkeypatch):
    first = fitted(study(pomelo.assign(y=pomelo["y"] + noise(29, 0.01))))
    monkeypatch.setattr("extractml.fitting.fit_all.fit_all", None)
    lowest = extractml.optimize("study.yaml", overrides=["responses.y.goal=minimize", "factors.a.step=10"])
    assert lowest.run.path != first.path and top(lowest, "y_predicted")[0] < 8.2
    assert top(extractml.optimize(first.path, overrides=["optimize.goals.y=minimize"]), "y_predicted")[0] < 8.2
    with pytest.raises(extractml.InputError, match="only its goals"):
        extractml.optimize(first.path, overrides=["validation.scheme=none"])


def test_a_step_holds_where_the_edge_is_off_the_grid_and_is_shown_in_full(best):
    result = best(1000 + 10 * central_composite(), factors={"a": {"step": 0.25}, "b": {}}, y="a - (b - 1000)**2")
    assert top(result, "a") == [1014] and (result.table["a"] % 0.25 == 0).all()
    result = best(1000 + central_composite(), factors={"a": {"step": 0.25}, "b": {}}, y="a - (b - 1000)**2")
    assert result.shown["Best conditions"]["setting"][0] == "1001.25"


def test_a_minor_component_is_part_of_the_blend(best):
    design = (0.5 + face_centred() / 2).eval("b = 10 + 70 * b\nc = 100 - a - b")
    assert top(best(design, {"region": "range"}, y="a + b"), "a", "b", "c") == pytest.approx([1, 80, 19])


def test_a_model_with_no_upper_end_gives_no_optimum(study):
    table = face_centred([1, 1, 1, 1, 30, 30, 30, 30, 40, 41, 39])
    with pytest.raises(extractml.InputError, match="1/y falls to 0"):
        extractml.optimize(study(table, responses={"y": {"transform": "inverse"}}))


def test_a_far_fixed_value_is_named(best):
    assert "b is 60, and the runs went from -1 to 1" in said(
        best(face_centred(), {"fixed": {"b": 60}}, y="a"), "outside"
    )
    with pytest.raises(extractml.InputError, match="outside its `bounds`"):
        best(face_centred(), {"fixed": {"b": 1}, "bounds": {"b": [-1, 0]}}, y="a")


def test_no_bounds_give_a_blend_a_negative_share(best):
    design = (25 + 20 * face_centred()).eval("c = 100 - a - b")
    assert top(best(design, {"bounds": {"a": [-20, 50]}, "region": "range"}, y="-a"), "a") == [0]
