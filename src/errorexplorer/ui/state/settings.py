"""The values behind the sliders, fields and switches, with their defaults."""

from errorexplorer.charts.ticks import round_step
from errorexplorer.engine.diagnostics.checks.verdicts import Check, default_order, run_checks
from errorexplorer.engine.metrics.costs import costs_of
from errorexplorer.engine.metrics.registry import metric
from errorexplorer.selection.subset import all_rows
from errorexplorer.tasks.classification import classification_of
from errorexplorer.tasks.losses import Costs
from errorexplorer.ui.state.screen import Screen


def worst_percent(screen: Screen) -> float:
    return screen.settings.get("worst", 10)


def usual_error(screen: Screen) -> float:
    return round_step(metric(all_rows(screen.record), "mae") or 1)


def tolerance(screen: Screen) -> tuple[float | None, float | None]:
    """The relative limit and the absolute one; one of them is None."""
    if screen.settings.get("tolerance_unit"):
        return None, screen.settings.get("tolerance_absolute", usual_error(screen))
    return screen.settings.get("tolerance_percent", 15) / 100, None


def costs(screen: Screen) -> Costs:
    """The loss, where it is costs, and else those typed in."""
    typed = screen.settings.get("cost_positive", 1), screen.settings.get("cost_negative", 1)
    return costs_of(screen.record.errors) or Costs(*typed).checked()


def chosen_class(screen: Screen) -> int | None:
    """Among several classes, the one to set against the rest; None for the predicted one."""
    place = int(screen.settings.get("class", 0))
    return (
        place - 1
        if 0 < place <= len(classification_of(screen.record.task).choosable_classes)
        else None
    )


def checks(screen: Screen) -> dict[str, Check]:
    """Of the model, so on all rows: the plots beside them show where the selection lies."""
    rows = all_rows(screen.record.unthresholded)
    chosen = screen.plots.get("order")
    return run_checks(
        rows, default_order(rows) if not chosen or chosen.x is None else screen.column(chosen.x)
    )
