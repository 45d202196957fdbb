"""Scores from counts. The formulas and their sources are documented in `nrsref.reference`."""
