"""Table cells that carry both a formatted result and its full-precision value."""

from nrsref.evaluation.scoring import MeanStd
from nrsref.rendering import ValueCell


def make_percent_cell(accuracy: MeanStd, is_best: bool = False) -> ValueCell:
    """Return the cell for `accuracy`, a fraction, in percent."""
    mean = 100 * accuracy.mean
    std = 100 * accuracy.std
    return ValueCell(f"{mean:.1f} ± {std:.1f}", mean, std, is_best)


def make_number_cell(value: float | None, format_spec: str, is_best: bool = False) -> ValueCell:
    """Return the cell for `value`, which is a dash if it is None."""
    if value is None:
        return ValueCell("-")
    return ValueCell(format(value, format_spec), value, is_best=is_best)


def format_boolean(value: bool) -> str:
    """Return "yes" or "no"."""
    return "yes" if value else "no"
