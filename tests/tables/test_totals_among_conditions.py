import pytest

from extractml.errors import InputError
from extractml.tables.study.new_conditions import read_conditions

STUDY = "x,z,y\n10,1,5\n20,2,6\n30,4,8\n"
CONDITIONS = "sample,x,z\nfirst,10,1\nsecond,20,3\n"


def test_a_row_of_totals_is_not_predicted(study, write):
    with pytest.raises(InputError, match="row 3, column 'sample': 'Total' marks a summary"):
        list(read_conditions(write(CONDITIONS + "Total,30,4\n"), *study(STUDY, factors="xz")))


@pytest.mark.parametrize(("last", "setting"), [("Mean,15,2", [15, 2]), ("third,30,4", [30, 4])])
def test_any_other_last_row_is_a_setting(study, write, last, setting):
    [(_, x)] = read_conditions(write(CONDITIONS + last), *study(STUDY, factors="xz"))
    assert x[-1].tolist() == setting
