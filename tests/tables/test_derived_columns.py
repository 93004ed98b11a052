import numpy as np
import pytest

from extractml.tables.derived_columns import Summary, find_summaries, is_copy, is_counter, pair_off


@pytest.mark.parametrize("seed", range(5))
def test_summaries_are_found_in_any_order_despite_rounding(seed):
    rng = np.random.default_rng(seed)
    assays = rng.uniform(20, 40, 12) + rng.normal(0, 1, (3, 12))
    sd = assays.std(axis=0, ddof=1)
    columns = {
        **{f"assay {number}": assay for number, assay in enumerate(assays)},
        "mean": assays.mean(axis=0),
        "sum": assays.sum(axis=0),
        "sd": sd,
        "se": sd / 3**0.5,
        "variance": sd**2,
        "cv": 100 * sd / assays.mean(axis=0),
        "signal-to-noise": -10 * np.log10((assays**-2).mean(axis=0)),
        "another response": rng.uniform(20, 40, 12),
    }
    names = rng.permutation(list(columns)).tolist()
    sources = tuple(at for at, name in enumerate(names) if name.startswith("assay"))
    expected = {at: Summary(name, sources) for at, name in enumerate(names) if " " not in name}
    assert find_summaries([columns[name].round(2) for name in names]) == expected


def test_a_design_and_its_responses_summarize_nothing():
    rng = np.random.default_rng(0)
    levels = np.array(np.meshgrid(*[[-1.0, 0, 1]] * 3)).reshape(3, -1)
    assert find_summaries([*levels, *rng.normal(10, 1, (6, 27)).round(1)]) == {}


def test_counters():
    assert is_counter(np.array([3.0, 1, 5, 2, 4, 7]))
    assert not is_counter(np.array([1.0, 2, 3, 1, 2, 3]))
    assert not is_counter(np.array([0.0, 5, 10, 15, 20]))


def test_copies():
    grams = np.array([1.234, 2.871, 1.902, 3.555, 2.406])
    assert is_copy((grams / 7 * 100).round(1), grams)
    assert not is_copy(grams + np.array([0.02, -0.03, 0.01, 0.02, -0.02]), grams)
    assert pair_off(np.array([-1.0, 0, 1, 0]), np.array([1.0, 10, 100, 10]))
    assert not pair_off(grams, grams**2)
