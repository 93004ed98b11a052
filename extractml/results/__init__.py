"""Questions to a finished run: which model, where the optimum is, what to run next."""
