"""Model families behind one batch interface: `fitting.fit_models`."""
