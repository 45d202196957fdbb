"""A paper's experiment section, made from a stored comparison without computing any result."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from nrsref.domains import ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.comparison_data import (
    COMPARISON_FORMAT,
    ProtocolView,
    StoredRecord,
    upgrade_comparison,
    validate_report_options,
)
from nrsref.evaluation.experiment_format import format_experiment
from nrsref.evaluation.reports import section_tables
from nrsref.evaluation.reports.comparison_tables import make_summary_tables
from nrsref.evaluation.reports.plots import require_matplotlib
from nrsref.evaluation.reports.section_figures import (
    ReportFigure,
    iter_curve_figures,
    make_rank_figure,
)
from nrsref.evaluation.scoring import METRIC_COLUMNS, METRIC_TITLES
from nrsref.files import StrPath, atomic_write
from nrsref.messages import Message, format_option, to_command_line
from nrsref.rendering import (
    Block,
    BulletList,
    Heading,
    ImageBlock,
    Span,
    TableBlock,
    make_paragraph,
    render_csv,
    render_html,
    render_latex,
    render_markdown,
)
from nrsref.rendering.frames import make_frame

DATA_FILE_NAME = "comparison.json"
RECORD_FILE_NAME = "record.toml"
FIGURE_DIRECTORY_NAME = "figures"
FILE_NAME_BY_FORMAT = {"latex": "report.tex", "markdown": "report.md", "csv": "report.csv"}

_PROTOCOL_DESCRIPTIONS = {
    "held-out": (
        "Each training fold does its own scaling, tuning and selection, and its classifiers are "
        "tested on the held-out rows. All methods share the folds. The number after ± is the "
        "standard deviation between folds, and the best of a row is in bold."
    ),
    "optimistic": (
        "The features, and the best setting of a grid, are chosen on all rows, the held-out ones "
        "included. Published tables often do so. These figures overestimate the accuracy on new "
        "data."
    ),
}
_MAX_FIGURE_NAME_LENGTH = 60
_CURVE_TITLES = {"sweeps": "Points of the grids", "ranking_curves": "Points of the rankings"}


class ReportSection(NamedTuple):
    """A heading, an optional paragraph, and the tables and figures under them, by key."""

    heading: Heading
    items: Mapping[str, TableBlock | ReportFigure]
    text: str = ""


class ComparisonReport:
    """Every table and figure of a comparison. See `ComparisonResult.report` and `load_comparison`.

    Parameters
    ----------
    data : mapping
        A comparison as plain data, in the format `nrsref-comparison/1` or `/2`.
    rank_by, level, metrics, control : optional
        Replace the stored arguments of `compare`.
    """

    def __init__(
        self,
        data: Mapping[str, Any],
        *,
        rank_by: str | None = None,
        level: float | None = None,
        metrics: Any = None,
        control: str | None = None,
    ) -> None:
        self._stored_data = data
        self._data = upgrade_comparison(data)
        options = {"rank_by": rank_by, "level": level, "metrics": metrics, "control": control}
        options = {
            key: self._data[key] if value is None else value for key, value in options.items()
        }
        self._data |= validate_report_options(self._data["labels"], **options)
        self._views = [ProtocolView(self._data)]
        if all(table.get("optimistic") for table in data["tables"].values()):
            self._views.append(ProtocolView(self._data, is_optimistic=True))

    @property
    def tables(self) -> dict[str, TableBlock]:
        """The tables by key, such as "accuracy-knn". `nrsref.rendering` renders them."""
        return {key: item for key, item in self._iter_items() if isinstance(item, TableBlock)}

    @property
    def figures(self) -> dict[str, ReportFigure]:
        """The figures by key, such as "radius-wine"."""
        return {key: item for key, item in self._iter_items() if isinstance(item, ReportFigure)}

    @cached_property
    def summary_tables(self) -> list[TableBlock]:
        """The tables on the mean of the classifiers, which the command prints."""
        return [table for view in self._views for table in make_summary_tables(view).values()]

    @property
    def metric_tables(self) -> list[TableBlock]:
        """The tables for each metric and classifier."""
        return [table for view in self._views for table in _make_metric_tables(view).values()]

    @property
    def held_out(self) -> ProtocolView:
        """The stored results of the held-out protocol."""
        return self._views[0]

    @property
    def omissions(self) -> list[str]:
        """Sentences on the tables and figures for which the stored comparison lacks the data."""
        data = self._data
        omissions: list[str] = []
        if data["format"] != COMPARISON_FORMAT:
            omissions.append(
                f"This comparison has the format {data['format']}, which lacks the numbers of "
                "classes, nominal features and missing cells, the selected subsets, the curves, "
                "the versions and the data hashes. Run it again to get them."
            )
        elif not data["details"]:
            omissions.append(
                Message(
                    t"This comparison lacks the subsets selected on all rows and the curves. Run "
                    t"it with {format_option('details', True)} to get them."
                )
            )
        result_count = sum(len(table["results"]) for table in data["tables"].values())
        for metric in dict.fromkeys([*data["metrics"], data["rank_by"]]):
            if missing_count := result_count - sum(map(len, self.held_out.get_scores(metric))):
                omissions.append(
                    f"{missing_count} of the {result_count} results lack the "
                    f"{METRIC_TITLES[metric]}: an earlier version stored them, or no held-out fold "
                    "has two classes."
                )
        return omissions

    def to_dict(self) -> dict[str, Any]:
        """Return the stored comparison, unchanged."""
        return dict(self._stored_data)

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each protocol, table, label and classifier."""
        columns = [name for key in METRIC_COLUMNS.values() for name in (key, f"{key}_std")]
        return make_frame(
            {"protocol": view.name, "table": name, "method": label, "classifier": classifier}
            | {column: metrics.get(column) for column in columns}
            | {column: result[column] for column in ("size", "size_std", "seconds", "stability")}
            for view in self._views
            for name, table in view.tables.items()
            for label, result in table["results"].items()
            for classifier, metrics in result["classifiers"].items()
        )

    def render(self, format: str) -> str:
        """Return the whole document. It refers to the figures that `save` writes.

        Parameters
        ----------
        format : {"latex", "markdown", "csv"}
            The CSV has one record for each number, the points of the figures included.

        Returns
        -------
        str
        """
        format = ChoiceDomain(tuple(FILE_NAME_BY_FORMAT)).validate("format", format)
        if format == "csv":
            return render_csv(self._list_csv_tables())
        blocks = self._iter_blocks()
        return render_latex(blocks) if format == "latex" else render_markdown(blocks)

    def save(self, directory: StrPath) -> None:
        """Write the stored comparison, the record, the three documents and the figures.

        Parameters
        ----------
        directory : str or path
            It is created if it does not exist. Files of the same names are replaced.
        """
        require_matplotlib()
        directory = Path(directory)
        (directory / FIGURE_DIRECTORY_NAME).mkdir(parents=True, exist_ok=True)
        notes = list(map(to_command_line, self._data["notes"]))
        _write_text(
            directory / DATA_FILE_NAME, json.dumps(self.to_dict() | {"notes": notes}) + "\n"
        )
        if experiment := self._data["experiment"]:
            _write_text(directory / RECORD_FILE_NAME, format_experiment(experiment, directory))
        for format, file_name in FILE_NAME_BY_FORMAT.items():
            _write_text(directory / file_name, self.render(format))
        for key, figure in self.figures.items():
            for suffix in (".pdf", ".png"):
                figure.save(directory / (self._figure_stems[key] + suffix))

    def _repr_html_(self) -> str:
        return render_html([*self.summary_tables, *_make_note_blocks(self._data["notes"])])

    def __repr__(self) -> str:
        return (
            f"<Report of {', '.join(self._data['labels'])} on {len(self._data['tables'])} tables>"
        )

    @cached_property
    def _sections(self) -> list[ReportSection]:
        data_sets = {"data-sets": section_tables.make_data_set_table(self.held_out)}
        return [
            ReportSection(Heading("Data sets", 2), data_sets),
            *(section for view in self._views for section in _list_protocol_sections(view)),
            ReportSection(Heading("Record", 2), section_tables.make_record_tables(self._data)),
        ]

    @cached_property
    def _figure_stems(self) -> dict[str, str]:
        """A path for each figure's key, with only characters that are safe in every format."""
        stems = {}
        for number, key in enumerate(self.figures, 1):
            name = "-".join(re.findall("[A-Za-z0-9]+", key))[:_MAX_FIGURE_NAME_LENGTH]
            stems[key] = f"{FIGURE_DIRECTORY_NAME}/{number:02}-{name}"
        return stems

    def _iter_items(self) -> Iterator[tuple[str, TableBlock | ReportFigure]]:
        return (item for section in self._sections for item in section.items.items())

    def _iter_blocks(self) -> Iterator[Block]:
        yield Heading((self._data["experiment"] or {}).get("title", "Experiments"), 1)
        yield from _make_note_blocks([*self.omissions, *self._data["notes"]])
        for heading, items, text in self._sections:
            if items or text:
                yield heading
            if text:
                yield make_paragraph(text)
            for key, item in items.items():
                if isinstance(item, ReportFigure):
                    yield ImageBlock(item.caption, self._figure_stems[key])
                else:
                    yield item

    def _list_csv_tables(self) -> list[TableBlock]:
        tables: dict[str, TableBlock | None] = dict(self.tables)
        for view in self._views:
            prefix = view.key_prefix
            tables[f"{prefix}subsets"] = section_tables.make_subset_table(view, is_complete=True)
            for key, title in _CURVE_TITLES.items():
                tables[prefix + key] = section_tables.make_curve_table(view, key, title)
        return [table for table in tables.values() if table]


def _make_metric_tables(view: ProtocolView) -> dict[str, TableBlock]:
    return {
        f"{metric}-{classifier}": table
        for metric in view.data["metrics"]
        for classifier in view.data["classifiers"]
        if (table := section_tables.make_metric_table(view, metric, classifier))
    }


def _list_protocol_sections(view: ProtocolView) -> list[ReportSection]:
    """Return the sections of one protocol. An item that is None does not apply."""
    summary = make_summary_tables(view)
    tests: dict[str, Any] = {}
    for classifier in view.data["classifiers"]:
        tests |= section_tables.make_test_tables(view, classifier)
        tests[f"ranks-{classifier}"] = make_rank_figure(view, classifier)
    tests["rank-tests"] = summary.pop("rank-tests", None)
    tests["ranks"] = make_rank_figure(view, None)
    selections = {
        "sizes": summary.pop("sizes"),
        "subsets": section_tables.make_subset_table(view),
        **section_tables.make_setting_tables(view),
        "times": summary.pop("times", None),
        "stability": summary.pop("stability", None),
    }
    items_by_title: dict[str, Mapping[str, Any]] = {
        "Selected features": selections,
        "Each classifier": _make_metric_tables(view),
        "The mean of the classifiers": summary,
        "Parameters and rankings": dict(iter_curve_figures(view)),
        "Statistical tests": tests,
    }
    heading = Heading(f"{view.name.capitalize()} selection", 2)
    sections = [ReportSection(heading, {}, _PROTOCOL_DESCRIPTIONS[view.name])]
    for title, items in items_by_title.items():
        keyed_items = {view.key_prefix + key: item for key, item in items.items() if item}
        sections.append(ReportSection(Heading(title, 3), keyed_items))
    return sections


def _make_note_blocks(notes: Iterable[str]) -> list[Block]:
    items = [[Span(to_command_line(note))] for note in notes]
    return [BulletList(items)] if items else []


def _write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text)


def load_comparison(
    path: StrPath,
    *,
    rank_by: str | None = None,
    level: float | None = None,
    metrics: Any = None,
    control: str | None = None,
) -> ComparisonReport:
    """Open a comparison that was saved as JSON. Nothing is computed or imported for it.

    Parameters
    ----------
    path : str or path
        A file in the format `nrsref-comparison/1` or `/2`.
    rank_by, level, metrics, control : optional
        Replace the stored arguments of `compare`.

    Returns
    -------
    ComparisonReport

    Raises
    ------
    InputError
        If the file cannot be read, or is no saved comparison.
    """
    try:
        data: StoredRecord = json.loads(Path(path).read_bytes())
        report = ComparisonReport(
            data, rank_by=rank_by, level=level, metrics=metrics, control=control
        )
        # Rendering reads every stored value, so a malformed one is reported here.
        report.render("csv")
        report.render("markdown")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}", kind=ErrorKind.FILE_ACCESS) from error
    except InputError as error:
        raise InputError(t"{path}: {error}", kind=error.kind, parameter=error.parameter) from error
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        StopIteration,
    ) as error:
        raise InputError(
            f"{path} is not a saved comparison ({type(error).__name__}: {error})",
            kind=ErrorKind.INVALID_DATA,
        ) from error
    return report
