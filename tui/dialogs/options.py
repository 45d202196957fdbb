"""The dialog that changes the method and its options."""

from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Select, Static

from nrsref.errors import InputError
from nrsref.methods import DEFAULT_METHOD, METHODS, Method, find_method, is_builtin
from nrsref.methods.granulations import GRANULATIONS, Granulation
from nrsref.parameters import PARAMETER_SPECS, ParameterSpec, is_auto
from nrsref.walkthrough.source import OptionMapping, SearchState, merge_options
from nrsref_tui.dialogs.base import BaseDialog
from nrsref_tui.widgets.bars import KeyHint
from nrsref_tui.widgets.field_row import FieldRow
from nrsref_tui.widgets.messages import to_literal_content
from nrsref_tui.widgets.option_field import OptionField, format_field_value

_CUSTOM_METHOD = "module:name"
_DECIDING_OPTIONS = ("prefilter", "discretize", "search")
_METHOD_HELP = {
    "method": "how granules are scored and subsets searched; Enter lists the methods",
    "import-path": "the module that defines your method, a colon, and its name there",
}


class OptionsDialog(BaseDialog[OptionMapping]):
    """A form for the options of `state`. Its result is the keywords of the next search.

    It has a field for each `ParameterSpec`, and displays those that the chosen method takes.
    """

    HEADING = "What if the options were different?"
    KEY_HINTS = (KeyHint("Enter", "Run", "submit"), KeyHint("Tab", "Next field", "app.focus_next"))

    def __init__(self, state: SearchState) -> None:
        super().__init__()
        method = find_method(state.options.get("method", DEFAULT_METHOD))
        combined_method = state.history.search.method
        self._initial_options = state.options
        self._initial_method = method
        # The method outside the package that was last loaded, if any.
        self._custom_method = None if is_builtin(method) else method

        choices = [(f"{name:<11} {builtin.title}", name) for name, builtin in METHODS.items()]
        choices.append(("your own method", _CUSTOM_METHOD))
        self._method_select = Select(
            [(to_literal_content(label), name) for label, name in choices],
            value=_CUSTOM_METHOD if self._custom_method else method.name,
            allow_blank=False,
            compact=True,
            id="method",
        )
        self._import_path_input = Input(
            method.name if self._custom_method else "",
            placeholder=_CUSTOM_METHOD,
            compact=True,
            id="import-path",
        )
        self._import_path_row = FieldRow("import path", self._import_path_input)
        # The granulation from outside the package that was last loaded, if any.
        self._custom_granulation = combined_method.granulation
        self._specs: dict[str, ParameterSpec] = {}
        self._fields: dict[str, OptionField] = {}
        self._create_fields(combined_method)
        self._help_label = Static(classes="hint")

    def _create_fields(self, method: Method) -> list[OptionField]:
        """Return a new field for each parameter of `method` that has none yet."""
        specs = method.parameter_specs
        new_fields = {
            name: OptionField(name, spec.domain, self._initial_options.get(name))
            for name, spec in specs.items()
            if name not in self._fields
        }
        self._specs |= specs
        self._fields |= new_fields
        return list(new_fields.values())

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(id="fields", can_focus=False):
            yield FieldRow("method", self._method_select)
            yield self._import_path_row
            yield from self._fields.values()
        yield self._help_label

    def on_mount(self) -> None:
        self._update_fields()
        first_name = self._get_option_names(self._initial_method)[0]
        self.set_focus(self._fields[first_name].control)

    def on_select_changed(self) -> None:
        self._update_fields()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.id == "granulation":
            self._update_fields()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        name = event.widget.id or ""
        text = self._specs[name].help if name in self._specs else _METHOD_HELP.get(name, "")
        self._help_label.update(to_literal_content(text))

    def on_input_submitted(self) -> None:
        self.action_submit()

    @property
    def _is_custom_selected(self) -> bool:
        return self._method_select.value == _CUSTOM_METHOD

    def _get_granulation(self) -> object:
        """Return the value of the granulation's field, or its object if that has been loaded."""
        value = self._fields["granulation"].value
        is_loaded = value == self._custom_granulation.name and value not in GRANULATIONS
        return self._custom_granulation if is_loaded else value

    def _get_deciding_options(self) -> dict[str, Any]:
        """Return the options that decide which other options apply, without importing code."""
        options = {name: self._fields[name].value for name in _DECIDING_OPTIONS}
        granulation = self._get_granulation()
        if isinstance(granulation, Granulation) or granulation in GRANULATIONS:
            options["granulation"] = granulation
        return options

    def _get_option_names(self, method: Method) -> tuple[str, ...]:
        try:
            return method.get_option_names(**self._get_deciding_options())
        except InputError:
            # Submitting the form reports the parts that cannot be combined.
            return method.get_option_names()

    def _update_fields(self) -> None:
        """Display the fields of the selected method, with its defaults as placeholders."""
        if self._is_custom_selected:
            # An import path is not loaded until the form is submitted, as importing runs code.
            method = self._custom_method or METHODS[DEFAULT_METHOD]
        else:
            method = METHODS[str(self._method_select.value)]
        option_names = self._get_option_names(method)
        defaults = method.make_parameters(as_printed=self._fields["as_printed"].value)
        # The method derives these from the table.
        automatic_names = ("radius", "threshold", "prefilter") if method.automatic_options else ()

        self._import_path_row.display = self._is_custom_selected
        for name, field in self._fields.items():
            field.display = name in option_names
            default = self._specs[name].default
            if name in PARAMETER_SPECS or name in defaults.custom:
                default = defaults.get_value(name)
            default_text = "auto" if name in automatic_names else format_field_value(default)
            if name in ("granulation", "search"):
                default_text = "the method's own"
            field.set_placeholder(f"{default_text or 'none'} (default)")

    def _get_method_argument(self) -> str | Method:
        """Return the `method` keyword that the form specifies."""
        if not self._is_custom_selected:
            return str(self._method_select.value)
        import_path = self._import_path_input.value.strip()
        if import_path == self._initial_method.name:
            # A Method that was passed from Python has no import path.
            return self._initial_method
        return import_path

    def _read_options(self) -> dict[str, Any]:
        """Return the method and the values of its options, or raise `InputError`."""
        method_argument = self._get_method_argument()
        method = find_method(method_argument)
        combined_method = method.replace_parts(self._get_granulation())
        self._custom_granulation = combined_method.granulation
        if self._is_custom_selected:
            self._custom_method = method
        self.query_one("#fields").mount_all(self._create_fields(combined_method))
        self._update_fields()
        options = {name: self._fields[name].value for name in self._get_option_names(method)}
        options["granulation"] = self._get_granulation()
        # An automatic radius is resolved later, by the search's worker.
        if is_auto(options.get("radius")):
            method.make_parameters(**(options | {"radius": None}))
        else:
            method.make_parameters(**options)
        return {"method": method_argument, **options}

    def action_submit(self) -> None:
        try:
            options = self._read_options()
        except InputError as error:
            self.show_error(error)
            return
        # Keywords without a field, such as engine, keep their values.
        other_options = {
            name: value for name, value in self._initial_options.items() if name not in self._fields
        }
        self.dismiss(merge_options(other_options, options))

    def show_error(self, error: InputError) -> None:
        """Display `error`, and focus the field of its parameter."""
        super().show_error(error)
        if error.parameter in self._fields:
            self._fields[error.parameter].control.focus()
        elif error.parameter == "method" and self._is_custom_selected:
            self._import_path_input.focus()
