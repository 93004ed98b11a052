"""Colours that everyone can tell apart."""

import numpy as np
from matplotlib import colormaps
from numpy.typing import ArrayLike

from extractml.arrays import Floats

# Okabe and Ito's palette.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY_BLUE = "#56B4E9"
BLACK = "#000000"
GREY = "#999999"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY_BLUE, BLACK, GREY)

WHITE = "#FFFFFF"
LIGHT_GREY = "#E2E2E2"
PALE_BLUE = "#CFE8F8"
PALE_YELLOW = "#F8F2A8"

_DARKEST = 0.12  # of viridis; below it, lines and marks would be lost


def height_colours(heights: ArrayLike, low: float, high: float) -> Floats:
    """The red, green and blue of each height, on a scale that also reads in grey."""
    shares = (np.asarray(heights) - low) / ((high - low) or 1)
    return colormaps["viridis"](_DARKEST + (1 - _DARKEST) * shares.clip(0, 1))[..., :3]


def paler(colours: Floats, share: float) -> Floats:
    """Mixes in a share of white. Nothing is transparent, as an EPS file cannot be."""
    return colours + share * (1 - colours)
