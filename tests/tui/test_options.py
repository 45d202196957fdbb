"""The options dialog, with built-in methods and with methods from outside the package."""

import sys
from dataclasses import replace

import pytest
from tui_driver import AppDriver, run_async

import nrsref
from nrsref.methods import METHODS
from nrsref_tui.widgets.option_field import OptionField

IRIS = nrsref.load("iris")
FNRS_COPY = replace(METHODS["fnrs"], name="copy")
METHOD_WITHOUT_RADIUS = replace(
    METHODS["nrs"], name="fixed", granulation=replace(METHODS["nrs"].granulation, options=())
)


def list_visible_fields(ui):
    return tuple(field.control.id for field in ui.app.screen.query(OptionField) if field.display)


@run_async
async def test_fields_follow_the_method_and_the_prefilter():
    async with AppDriver("iris") as ui:
        await ui.press_keys("o")
        assert ui.app.focused.id == "radius"
        for name in ("vpnrs", "mifs", "fnsije-ks"):
            await ui.set_field("method", name)
            assert list_visible_fields(ui) == METHODS[name].get_option_names()
        await ui.set_field("prefilter", "fisher")
        assert list_visible_fields(ui) == METHODS["fnsije-ks"].get_option_names("fisher")


@run_async
async def test_error_focuses_its_field_and_values_are_parsed_by_domain():
    async with AppDriver("iris") as ui:
        await ui.press_keys("o")
        await ui.set_field("prune", "yes")
        await ui.set_field("max_features", "few")
        await ui.press_keys("enter")
        assert "max_features must be an integer" in ui.error_text
        assert ui.app.focused.id == "max_features"
        await ui.submit_text("2")
        expected = nrsref.select(IRIS, prune=True, max_features=2)
        assert ui.session.history.result.to_dict() == expected.to_dict()


@pytest.mark.parametrize("method", [FNRS_COPY, METHOD_WITHOUT_RADIUS], ids=["copy", "no-radius"])
@run_async
async def test_custom_method_has_its_fields_and_is_kept(method):
    async with AppDriver("iris", method=method) as ui:
        await ui.press_keys("o")
        assert list_visible_fields(ui) == method.get_option_names()
        await ui.set_field("max_features", "1")
        await ui.click_text("Enter Run")
        expected = nrsref.select(IRIS, method, max_features=1)
        assert ui.session.history.result.to_dict() == expected.to_dict()


@run_async
async def test_import_path_loads_a_method(working_directory, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (working_directory / "dialog_methods.py").write_text(
        "from nrsref.methods import METHODS\nMETHOD = METHODS['vpnrs']\n"
    )
    async with AppDriver("iris") as ui:
        await ui.press_keys("o")
        await ui.set_field("method", "module:name")
        await ui.set_field("import-path", "dialog_methods:[b]")
        await ui.press_keys("enter")
        assert "cannot load the method dialog_methods:[b]" in ui.unwrapped_text
        assert ui.app.focused.id == "import-path"
        await ui.submit_text("dialog_methods:METHOD")
        assert "dialog_methods:METHOD" in ui.lines[0]
        await ui.press_keys("o")
        assert "alpha" in list_visible_fields(ui)


@run_async
async def test_fields_follow_the_granulation_and_the_search():
    async with AppDriver("iris", method="hangi", radius=0.2) as ui:
        await ui.press_keys("o")
        await ui.set_field("granulation", "knn")
        assert "radius" not in list_visible_fields(ui)
        await ui.set_field("neighbors", "3")
        await ui.set_field("search", "backward")
        await ui.set_field("include", "sepal_width")
        await ui.click_text("Enter Run")
        options = {"granulation": "knn", "neighbors": 3, "search": "backward", "include": [1]}
        assert (
            ui.session.history.result.to_dict() == nrsref.select(IRIS, "hangi", **options).to_dict()
        )
        await ui.press_keys("plus")
        assert "--radius" in ui.notification_text


@run_async
async def test_a_declared_parameter_has_a_field_with_its_help():
    weight_spec = nrsref.parameter(1.0, help="the factor of the pair count")

    @nrsref.measure(better="lower", parameters={"weight": weight_spec})
    def weigh_pairs(granules, classes, weight):
        return weight * sum(map(len, granules.values()))

    async with AppDriver("bonje-example", method=weigh_pairs, weight=2.0) as ui:
        initial_score = ui.session.history.result.score
        await ui.press_keys("o")
        ui.app.screen.query_one("#weight").focus()
        await ui.wait_until_idle()
        assert "the factor of the pair count" in ui.text
        await ui.submit_text("4")
        assert "weight 4" in ui.lines[0]
        assert ui.session.history.result.score == 2 * initial_score
