"""What a figure needs with no widget around it: a title, a legend and words to hover on."""

import textwrap
from collections.abc import Sequence

from errorexplorer._utils import text
from errorexplorer.charts.figure import Figure, Trace, plain

# As many as fit across Plotly's default width.
_LINE_CHARACTERS = 100
_NAME_CHARACTERS = 28
_LINE_PIXELS = 17


def name_in_title(name: str) -> str:
    return text.shorten(name, _NAME_CHARACTERS)


def titled(figure: Figure, title: str, notes: Sequence[str]) -> Figure:
    lines = [
        plain(line)
        for note in notes
        for line in textwrap.wrap(note, _LINE_CHARACTERS, max_lines=3, placeholder="…")
    ]
    top = 52 + _LINE_PIXELS * len(lines)
    heading = {
        "text": plain(title),
        "subtitle": {"text": "<br>".join(lines)},
    }
    layout = {
        **figure["layout"],
        "title": {**heading, "x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 16}},
        "template": "plotly_white",
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": figure["layout"].get("height", 440) + top,
        "margin": {"l": 70, "r": 30, "t": top, "b": 60},
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
    }
    return {"data": _listed_once(figure["data"]), "layout": layout}


def _listed_once(traces: list[Trace]) -> list[Trace]:
    """Traces of one name share one entry of the legend, and nameless ones have none."""
    seen: set[str | None] = {None}
    listed = []
    for trace in traces:
        name = trace.get("name")
        listed.append({"showlegend": name not in seen, "legendgroup": name, **trace})
        seen.add(name)
    return listed


def card_text(title: str, details: Sequence[tuple[str, str]]) -> str:
    return "<br>".join([f"<b>{plain(title)}</b>", *(plain(f"{a}: {b}") for a, b in details)])
