"""The bench work before a study: single-factor trials, calibration and kinetics."""
