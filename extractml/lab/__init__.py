"""Before the model: designs, single-factor trials, calibration and kinetics."""
