"""The walkthrough's keys and panels. The bindings, footer, help and menu are built from these."""

from typing import NamedTuple

from textual.binding import Binding


class KeySpec(NamedTuple):
    """A key of the walkthrough screen.

    `names` are Textual's key names, and `display` is the key as printed. `label` is its text in
    the footer, and `description` that in the help and the menu.
    """

    names: str
    display: str
    action: str
    label: str
    description: str

    def to_binding(self) -> Binding:
        """Return the Textual binding of this key."""
        return Binding(self.names, self.action)


_TIMELINE_KEYS = (
    KeySpec("n,right", "n", "step(1)", "Next", "Go to the next step (also →)"),
    KeySpec("p,left", "p", "step(-1)", "Back", "Go to the previous step (also ←)"),
    KeySpec("home", "Home", "go_to_frame(0)", "Start", "Go to the start"),
    KeySpec("end", "End", "go_to_result", "End", "Go to the result"),
    KeySpec("space", "Space", "toggle_playback", "Play", "Play the steps, or pause"),
    KeySpec("l", "l", "toggle_lecture", "Lecture", "Hide each winner until you have guessed it"),
    KeySpec(
        "escape", "Esc", "cancel", "Cancel", "Leave a filter or subset, or cancel a computation"
    ),
)
_EXPLANATION_KEYS = (
    KeySpec("w", "w", "show_challenger", "Why", "Why not this one? Compare it with the winner"),
    KeySpec("h", "h", "show_feature", "History", "Follow this feature through the search"),
    KeySpec("slash", "/", "open_find_bar", "Find", "Find a feature by name"),
    KeySpec("D", "D", "show_data", "Data", "Show the table, as read and as scaled"),
    KeySpec("P", "P", "show_pair", "Pair", "Work out the distance between two samples"),
)
_PANEL_KEYS = (
    KeySpec("tab", "Tab", "app.focus_next", "Panel", "Focus the next panel"),
    KeySpec("z", "z", "toggle_zoom", "Zoom", "Maximize the focused panel, or restore it"),
    KeySpec("right_square_bracket", "]", "step_sample(1)", "Sample", "Select the next sample"),
    KeySpec("left_square_bracket", "[", "step_sample(-1)", "Sample", "Select the previous sample"),
    KeySpec("i", "i", "cycle_filter('order')", "Sort", "Sort granules by impurity, change or size"),
    KeySpec("f", "f", "cycle_filter('class_index')", "Class", "List the granules of one class"),
    KeySpec("r", "r", "cycle_filter('region')", "Region", "List the granules of one region"),
    KeySpec("v", "v", "cycle_filter('target_class')", "Of class", "Show the regions of one class"),
    KeySpec("R", "R", "toggle_regions", "Regions", "Color the scatter plot by region or by class"),
    KeySpec(
        "x", "x", "toggle_pin('x')", "Pin x", "Pin this candidate to the scatter plot's x axis"
    ),
    KeySpec(
        "y", "y", "toggle_pin('y')", "Pin y", "Pin this candidate to the scatter plot's y axis"
    ),
)
_WHAT_IF_KEYS = (
    KeySpec("t", "t", "take_candidate", "Take", "Take the candidate under the cursor, and resume"),
    KeySpec(
        "b", "b", "toggle_feature", "Subset", "Add or remove this feature in a subset of yours"
    ),
    KeySpec("o", "o", "edit_options", "Options", "Change the method, radius or another option"),
    # In the footer, these two read as "+ - Radius".
    KeySpec("plus,equals_sign", "+", "step_radius(1)", "", "Run again with a larger radius"),
    KeySpec("minus", "-", "step_radius(-1)", "Radius", "Run again with a smaller radius"),
    KeySpec("u", "u", "undo", "Undo", "Undo the last change, and return to the previous run"),
)
_JUDGEMENT_KEYS = (
    KeySpec("a", "a", "assess_result", "Assess", "Other radii and methods, reducts, accuracy"),
    KeySpec("c", "c", "compare_runs", "Compare", "Compare this run with an earlier one"),
)
_APPLICATION_KEYS = (
    KeySpec("s", "s", "save", "Save", "Save the trace, walkthrough or screen; show the command"),
    KeySpec("e", "e", "app.show_start_screen", "Open", "Open another table or example"),
    KeySpec("d", "d", "app.toggle_dark", "Theme", "Switch between the dark and light themes"),
    KeySpec("m", "m", "app.command_palette", "Menu", "Choose any of these actions from a menu"),
    KeySpec("question_mark", "?", "app.show_help", "Help", "Explain the keys and the terms"),
    KeySpec("q", "q", "app.quit", "Quit", "Quit"),
)

PANEL_GROUP = "Panels"
KEY_GROUPS = {
    "Step": _TIMELINE_KEYS,
    "Explain": _EXPLANATION_KEYS,
    "What if": _WHAT_IF_KEYS,
    "Judge": _JUDGEMENT_KEYS,
    PANEL_GROUP: _PANEL_KEYS,
    "Application": _APPLICATION_KEYS,
}
KEYS = {key.display: key for group in KEY_GROUPS.values() for key in group}


class PanelSpec(NamedTuple):
    """A panel's title, the keys that the footer adds while it has the focus, and its help text."""

    title: str
    keys: tuple[str, ...]
    description: str


PANELS = {
    "candidates": PanelSpec(
        "Candidates",
        ("w", "t"),
        "Every candidate feature of this step, best first. The bar is its significance, or its "
        "score if the method has no significance. The other panels preview the one under the "
        "cursor.",
    ),
    "granules": PanelSpec(
        "Granules",
        ("i", "f", "r", "v"),
        "One row for each sample: its region, its granule's members by class, its term in the "
        "score, and the members that the candidate splits off. Enter opens a sample.",
    ),
    "sample": PanelSpec(
        "Sample",
        ("P", "]"),
        "The distance from the selected sample to every other. The radius is at the middle of the "
        "bar. Enter selects the sample under the cursor, and P works out its distance.",
    ),
    "classes": PanelSpec(
        "Classes",
        ("v",),
        "The size of each class, and of its lower and upper approximation. Enter shows the "
        "positive, boundary and negative region of that class.",
    ),
    "formula": PanelSpec(
        "Formula",
        ("]",),
        "The method's equation, evaluated for the candidate, and the selected sample's term in it.",
    ),
    "scatter": PanelSpec(
        "Scatter",
        ("R", "]", "x", "y"),
        "The samples on two features, or on one against the class. Filled symbols are members of "
        "the selected sample's granule. A hollow one among the dots is excluded by another "
        "feature. Click to select a sample. R fills the positive region instead.",
    ),
    "curve": PanelSpec("Curve", (), "The score after each step, and the goal if there is one."),
    "matrix": PanelSpec(
        "Matrix",
        (),
        "The adjacency matrix in class order, without and with the candidate. A mark outside the "
        "diagonal blocks is a pair of neighbors from different classes.",
    ),
}
# The number key that shows each panel. The candidates have none, as they are always visible.
TAB_NUMBERS = {name: number for number, name in enumerate(PANELS) if name != "candidates"}
