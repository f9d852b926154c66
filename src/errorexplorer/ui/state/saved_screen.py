"""A screen for a report or a saved notebook: the Explore page, with no person's values."""

from errorexplorer.engine.privacy import singles_out
from errorexplorer.selection.selection import everything
from errorexplorer.ui.state.screen import Screen


def saved_screen(shown: Screen) -> Screen:
    """A new one, since the user's choice of axes or tab could put a row's values in the file."""
    selection = shown.selection
    return Screen(
        everything(shown.record) if singles_out(selection) else selection,
        other_model=shown.other_model,
        is_first_paint=shown.is_first_paint,
        audience="saved notebook",
    )
