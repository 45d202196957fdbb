"""The content of each panel: listings of features, samples or classes, and character plots."""
