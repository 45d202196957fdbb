"""The terminal UI. It displays what `nrsref.walkthrough` computes."""
