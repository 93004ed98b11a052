"""The statistics that models, validation and analyses share: least squares, folds, error measures and tests."""
