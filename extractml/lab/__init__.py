"""The bench work around a study: single-factor trials, calibration, kinetics and dose-response curves."""
