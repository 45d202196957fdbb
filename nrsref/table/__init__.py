"""The immutable decision table. Parsing and type inference are in `nrsref.readers`."""

from nrsref.table.decision_table import CellValue, DecisionTable, FeatureKind
from nrsref.table.origin import TableOrigin

__all__ = ["CellValue", "DecisionTable", "FeatureKind", "TableOrigin"]
