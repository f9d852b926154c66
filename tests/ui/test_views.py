from errorexplorer import ErrorExplorer, examples
from errorexplorer.tables.result_table import Field, ResultTable
from errorexplorer.ui.components import view as declarations
from errorexplorer.ui.components.view import TableView
from errorexplorer.ui.paint import paint
from errorexplorer.ui.state.saved_screen import saved_screen
from errorexplorer.ui.views import navigation


def test_a_new_view_stays_out_of_files_until_it_says_what_they_may_hold(monkeypatch):
    monkeypatch.setattr(declarations, "DECLARED", list(declarations.DECLARED))
    screen = ErrorExplorer(examples.houses())._screen
    table = ResultTable([{"name": "Ada"}, {"name": "all"}], [Field("name", "name")])

    def saved(**options):
        new = declarations.view(TableView, "names", **options)(lambda screen: table)
        monkeypatch.setattr(navigation, "_EXPLORE", [new])
        assert len(paint(screen)[1]["listings"]["names"]["lines"]) == 2
        shown = paint(saved_screen(screen))[1]["listings"].get("names")
        return shown and [line["key"] for line in shown["lines"]]

    assert saved() is None
    assert saved(is_shareable=True) == []
    assert saved(is_shareable=True, may_share=lambda record, line: line["name"] == "all") == ["all"]
