"""Draws the manual's pictures from the bundled examples. Run `python docs/draw_pictures.py` after figures change."""

import os
import tempfile
from pathlib import Path

from PIL import Image

import extractml

PICTURES = Path(__file__).parent / "pictures"
DATA = Path(__file__).parents[1] / "data"

# Enough for a screen, and they keep each file under about 60 kB.
MOST_PIXELS_ACROSS = 900
COLOURS = 96

FACTORS = {
    "temperature": {"column": "temperature_c", "label": "Temperature"},
    "ethanol": {"column": "ethanol_pct", "label": "Ethanol"},
    "ratio": {"column": "liquid_solid_ml_g", "label": "Liquid-to-solid ratio"},
}
RESPONSES = {
    "hesperidin": {"column": "hesperidin_yield_pct", "label": "Hesperidin yield"},
    "narirutin": {"column": "narirutin_yield_pct", "label": "Narirutin yield"},
}


def draw_study(folder: Path) -> None:
    """Draws the figures of the tutorial's study."""
    study = extractml.Study({"factors": FACTORS, "responses": RESPONSES}, table=DATA / "citrus-pomace.csv")
    run = extractml.fit(study, runs_dir=folder / "runs", jobs=1).runs[0]
    limits = ["optimize.goals.hesperidin.at_least=60", "optimize.goals.narirutin.at_least=80"]
    extractml.plot(run, "surface", folder / "surface.png", response="hesperidin")
    extractml.plot(run, "predicted", folder / "predicted.png")
    extractml.plot(run, "comparison", folder / "comparison.png")
    extractml.plot(run, "profiles", folder / "profiles.png", response="hesperidin", hold="optimum")
    extractml.plot(run, "residuals", folder / "residuals.png", response="hesperidin", model="rsm")
    extractml.plot(run, "overlay", folder / "overlay.png", overrides=limits)
    extractml.plot(run, "contour", folder / "contour.png", x="temperature", y="ethanol", hold="optimum")


def draw_lab_steps(folder: Path) -> None:
    """Draws a figure of each lab command."""
    extractml.single_factor(DATA / "single-factor-simulated.csv").save_figure(folder / "letters.png")
    extractml.calibrate(DATA / "calibration-simulated.csv").save_figure(folder / "calibration.png")
    extractml.kinetics(DATA / "kinetics-simulated.csv").save_figure(folder / "kinetics.png")
    extractml.dose_response(DATA / "dose-response-simulated.csv").save_figure(folder / "ic50.png")


def save_small(figure: Path) -> None:
    """Saves a small copy of a figure among the manual's pictures."""
    with Image.open(figure) as full:
        picture = full.convert("RGB")
    # Halving keeps the lettering of narrow and wide figures at about one size.
    across = min(picture.width // 2, MOST_PIXELS_ACROSS)
    picture.thumbnail((across, picture.height), Image.Resampling.LANCZOS)
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(PICTURES / figure.name, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ["EXTRACTML_STATE"] = str(folder / "state")
        draw_study(folder)
        draw_lab_steps(folder)
        for figure in folder.glob("*.png"):
            save_small(figure)
