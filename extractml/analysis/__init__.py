"""What fitted models say: ANOVA, diagnostics, the shape of a surface, and which factors matter."""
