"""Infer what an input does not declare. Ambiguous evidence raises `InputError`.

- Cells: `dialect` finds the separator and the quote character.
- Rows: `grid` extracts the table, with `layout` for its start and `header` for single rows.
- Column roles: `column_roles` decides them, with `column_names`, `target`, `target_defects` and
  `identifiers`.
- Column types and values: `number_formats`, `times`, `column_types` and `categories`.
"""
