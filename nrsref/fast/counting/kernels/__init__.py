"""The counting kernels. Those that apply to a request give the same required counts.

A kernel applies the integer tier to many pairs at once, and passes the few ambiguous ones to
`RadiusPredicate.test_pairs_exactly`. Its cost parameters only scale the progress that it reports.
"""
