"""Results as tables for `nrsref.rendering`, as character charts, and as figures."""
