import numpy as np
import pandas as pd
import pytest

from extractml import InputError, dose_response, kinetics

TIME = np.array([0, 5, 10, 15, 20, 30, 45, 60])


def baths(count, header="bath"):
    time = np.tile(TIME, count)
    bath = np.repeat(np.arange(count), len(TIME))
    return pd.DataFrame({header: bath, "time": time, "tpc": (20 + bath) * -np.expm1(-time / 12)})


def first_order(table, **options):
    return kinetics(table, models="first-order", **options)


@pytest.mark.parametrize(("count", "header"), [(31, "bath"), (3, "Run"), (3, "ID"), (3, "Exp no"), (3, "Date")])
@pytest.mark.parametrize("order", ["tpc", "time", None])
def test_each_whole_time_course_gets_its_own_curve(count, header, order):
    table = baths(count, header)
    found = first_order(table.sort_values(order) if order else table).table
    assert sorted(found.plateau) == pytest.approx(20 + np.arange(count))


def test_conditions_with_times_of_their_own():
    table = baths(2).eval("time = time + 1 + bath").eval("tpc = (20 + bath) * -expm1(-time / 12)")
    assert first_order(table).table.plateau.tolist() == pytest.approx([20, 21])


def test_a_setting_that_is_raised_on_the_way_makes_no_curves():
    assert len(first_order(baths(1).assign(pressure=np.repeat([100, 200], 4)), response="tpc").table) == 1


def test_pooling_is_never_silent():
    replicates = first_order(baths(3, "Replicate"))
    assert replicates.table.n.tolist() == [21] and any("only in Replicate" in note for note in replicates.notes)
    named = first_order(baths(4).eval("hot = bath > 1"), by="hot")
    assert len(named.table) == 2 and "differ in bath were pooled" in named.findings[0].message


def dilutions(count):
    dose = np.tile(2.0 ** np.arange(8), count)
    number = np.repeat(np.arange(count), 8)
    return pd.DataFrame({"fraction": number, "dose": dose, "inhibition": 100 * dose / (dose + 8 + number)})


def test_many_numbered_samples_each_get_their_ic50():
    assert dose_response(dilutions(31)).table.ic50.tolist() == pytest.approx(8 + np.arange(31))


def test_a_control_that_belongs_to_no_sample_is_asked_about():
    table = pd.concat([pd.DataFrame({"dose": [0], "inhibition": [0]}), dilutions(2)])
    with pytest.raises(InputError, match=r"row 1, column 'fraction'.*empty"):
        dose_response(table)
