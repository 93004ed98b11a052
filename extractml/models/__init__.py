"""Model families behind one batch interface: `families.fit_models`."""
