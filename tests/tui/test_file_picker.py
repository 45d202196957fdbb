"""The file picker and its reading options."""

from tui_driver import AppDriver, run_async

OPEN_PICKER = ("e", "down", "enter")


@run_async
async def test_invalid_file_gives_an_error_and_keeps_the_walkthrough(working_directory):
    async with AppDriver("iris") as ui:
        await ui.press_keys("n", *OPEN_PICKER)
        await ui.submit_text("empty.csv")
        assert "empty.csv" in ui.error_text
        await ui.press_keys("escape", "escape")
        assert "Step 1: petal_width" in ui.text
        await ui.press_keys(*OPEN_PICKER, "down", "enter")
        assert ui.lines[0].startswith(" [b]odd.csv")


@run_async
async def test_typed_prefix_is_completed_through_a_directory(working_directory):
    (working_directory / "tables").mkdir()
    (working_directory / "[b]odd.csv").move(working_directory / "tables" / "[b]odd.csv")
    async with AppDriver() as ui:
        await ui.press_keys("down", "enter", "t")
        assert "tables/" in ui.text
        assert "empty.csv" not in ui.text
        await ui.press_keys("enter")
        assert "[b]odd.csv" in ui.text
        await ui.press_keys("down", "enter")
        assert ui.lines[0].startswith(" [b]odd.csv")


@run_async
async def test_error_adds_and_focuses_the_field_that_resolves_it(working_directory):
    (working_directory / "marks.csv").write_text("a;class\n1,234;y\n2,500;y\n3,100;n\n4,200;n\n")
    async with AppDriver() as ui:
        await ui.press_keys("down", "enter")
        await ui.submit_text("marks.csv")
        assert "--decimal comma" in ui.error_text
        assert ui.app.focused.id == "decimal"
        await ui.set_field("decimal", "comma")
        await ui.click_text("Enter Open")
        assert ui.session.source.load_options == {"decimal": "comma"}


@run_async
async def test_every_reading_option_is_available_and_appears_in_the_command(working_directory):
    (working_directory / "plain.csv").write_text("x,1,2\nx,2,1\ny,8,9\ny,9,8\n")
    async with AppDriver() as ui:
        await ui.press_keys("down", "enter", "f2")
        await ui.set_field("header", "no")
        await ui.set_field("target", "1")
        await ui.submit_text("plain.csv")
        await ui.press_keys("s")
        assert "nrsref select plain.csv --target 1 --no-header" in ui.text


@run_async
async def test_an_ambiguous_class_column_opens_the_form_with_its_candidates(working_directory):
    rows = [
        f"{'ab'[row % 2]},{row * row % 17}.5,{row * 7 % 11}.25,{'uv'[row // 6]}"
        for row in range(12)
    ]
    (working_directory / "both.csv").write_text("\n".join(rows))
    async with AppDriver("both.csv", method="nrs") as ui:
        field = ui.app.focused
        assert field.id == "target"
        first_choice, last_choice = field.prompt.split(" or ")
        assert last_choice
        await ui.set_field("target", first_choice)
        assert ui.session.source.table.class_names == ("a", "b")
        assert ui.session.history.search.method.name == "nrs"
        assert ui.app.startup_error is None
