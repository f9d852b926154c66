"""What users would write in our place: a peer's scatter, with pandas behind the other views."""

import ipywidgets
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

CHARTS = ["word", "flag", "count1", "normal0", "normal1", "skewed0"]


def prepared(X, y, predicted):
    """Binned once, ahead of any brush, as ours are."""
    bins = {
        name: pd.qcut(X[name], 10, labels=False).astype("category")
        if X[name].dtype.kind == "f"
        else X[name].astype("category")
        for name in CHARTS
    }
    table = pd.DataFrame({**bins, "actual": y, "predicted": predicted, "residual": y - predicted})
    table["loss"] = table["residual"].abs()
    level = pd.qcut(predicted, 20, labels=False)
    return table.assign(expected=table["loss"].groupby(level).transform("mean"))


def summaries(rows):
    """The bars and the header. Ours also draws the raster and words every figure."""
    bars = [
        rows.groupby(name, observed=False).agg(
            rows=("loss", "size"), loss=("loss", "mean"), expected=("expected", "mean")
        )
        for name in CHARTS
    ]
    squared = (rows["residual"] ** 2).mean()
    header = {
        "rows": len(rows),
        "mae": rows["loss"].mean(),
        "rmse": np.sqrt(squared),
        "r2": 1 - squared / rows["actual"].var(ddof=0),
        "bias": rows["residual"].mean(),
    }
    return bars, header


def linked_views(table):
    """The widgets beside the scatter, and the callback that takes the selected positions."""
    charts = go.FigureWidget(make_subplots(3, 2, subplot_titles=CHARTS))
    charts.update_layout(
        width=550, height=350, showlegend=False, margin={"l": 30, "r": 5, "t": 20, "b": 20}
    )
    for at, bars in enumerate(summaries(table)[0]):
        charts.add_bar(y=bars["loss"], row=at // 2 + 1, col=at % 2 + 1)
    lower = ipywidgets.HTML("<p data-peer-rows></p>")

    def follow(positions):
        rows = table.iloc[np.asarray(positions, dtype=np.intp)]
        bars, header = summaries(rows)
        with charts.batch_update():
            for trace, each in zip(charts.data, bars, strict=True):
                trace.y = each["loss"].tolist()
        worst = rows.nlargest(10, "loss").to_html()
        lower.value = f"<p data-peer-rows='{len(rows)}'>{header}</p>{worst}"

    return charts, lower, follow


def figure_widget(table):
    charts, lower, follow = linked_views(table)
    scatter = go.FigureWidget(go.Scattergl(x=table.predicted, y=table.residual, mode="markers"))
    scatter.update_traces(marker_size=2).update_layout(
        width=550, height=350, dragmode="select", margin=dict.fromkeys("lrtb", 0)
    )
    scatter.data[0].on_selection(lambda trace, points, selector: follow(points.point_inds))
    return ipywidgets.VBox([ipywidgets.HBox([scatter, charts]), lower])


def jupyter_scatter(table):
    import jscatter

    charts, lower, follow = linked_views(table)
    scatter = jscatter.Scatter(data=table, x="predicted", y="residual", width=550, height=350)
    scatter.axes(False).mouse(mode="lasso").lasso(type="rectangle")
    scatter.widget.observe(lambda change: follow(change["new"]), "selection")
    return ipywidgets.VBox([ipywidgets.HBox([scatter.widget, charts]), lower])
