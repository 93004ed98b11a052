import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from extractml.figures.axis import Axis
from extractml.figures.chart import POINT, Chart, series
from extractml.figures.drawing import DrawingJob
from extractml.figures.page import Page
from extractml.figures.style import new_figure, save_figure, styled


def read(text):
    mantissa, _, power = re.sub("^10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "1×10", text).replace("−", "-").partition("×10")
    return float(mantissa) * 10 ** int(power.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0)


@given(st.floats(-10, 10), st.floats(1e-4, 10), st.integers(-12, 12), st.booleans())
def test_each_tick_stands_where_its_number_says(start, span, power, log):
    ends = np.array([start, start + span])
    axis = Axis(log=log).covering(10**ends if log else ends * 10.0**power)
    shares, texts = axis.ticks
    assert len(texts) >= 2
    assert "-" not in "".join(texts)
    assert axis.share(list(map(read, texts))) == pytest.approx(shares, abs=1e-3)


@pytest.mark.parametrize("width", [50, 85, 175])
def test_long_words_stay_on_the_page(width):
    label = "Total monomeric anthocyanin content of the dried residue (mg cyanidin-3-glucoside/100 g)"
    chart = Chart(label, Axis(label), Axis(label), (series([1e4, 9e4], [-0.002, 0.004], POINT, label),))
    png = DrawingJob(Page((chart,) * 4), ("png",), None, 150, width)().files["png"]
    pixels = np.asarray(Image.open(io.BytesIO(png)))
    assert pixels.min() == 0
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()


def test_a_lab_figure_can_be_a_tiff(tmp_path):
    with styled():
        save_figure(new_figure()[0], tmp_path / "figure.tiff")
    with Image.open(tmp_path / "figure.tiff") as picture:
        assert (picture.mode, picture.info["compression"], picture.info["dpi"]) == ("RGB", "tiff_lzw", (300, 300))
