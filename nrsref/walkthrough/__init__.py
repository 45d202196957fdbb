"""The steps of a search as `nrsref.rendering` blocks, for both `nrsref explain` and the UI.

`source` opens a table and runs a search on it. `history` arranges the search's events as frames.
For one frame and one candidate, `explainer` collects the engine's granule counts and score, and
the measure's calculation from `derivations`. `panels` and `descriptions` format those values, and
`document` joins them for a whole search. `tutorials` annotate the frames of the bundled examples,
and `assessment` runs further searches that judge a result.
"""
