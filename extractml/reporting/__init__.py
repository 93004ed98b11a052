"""The report: one description of it, drawn as HTML, Word and Excel."""
