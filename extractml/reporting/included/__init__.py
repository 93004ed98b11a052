"""The lab steps that `report.include` brings into the paper, and the lab commands' own Word files."""
