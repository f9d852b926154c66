"""What a notebook shows in the explorer's place when it is read with no kernel."""

from html import escape
from typing import Any

import anywidget
from IPython.display import display

from errorexplorer.engine.findings.gather import leading_findings
from errorexplorer.engine.findings.summary import facts, headline_figures
from errorexplorer.engine.privacy import is_shareable
from errorexplorer.record.record import Record
from errorexplorer.selection.selection import everything
from errorexplorer.selection.subset import all_rows

StaticRepr = dict[str, str]
"""The same content under each of its media types."""


def beside(widget: anywidget.AnyWidget, static: StaticRepr) -> tuple[Any, Any]:
    """An output's data and metadata. A host shows the widget if it can, and else the static."""
    data, metadata = anywidget.AnyWidget._repr_mimebundle_(widget) or ({}, {})
    return data | static, metadata


def show(widget: anywidget.AnyWidget, static: StaticRepr) -> None:
    data, metadata = beside(widget, static)
    display(data, raw=True, metadata=metadata)  # type: ignore[no-untyped-call]


def metrics_repr(record: Record) -> StaticRepr:
    title = " · ".join(facts(record))
    figures = headline_figures(all_rows(record))
    names = "".join(f"<th>{_inert(figure.name)}</th>" for figure in figures)
    values = "".join(f"<td>{_inert(figure.value)}</td>" for figure in figures)
    line = "   ".join(f"{figure.name} {figure.value}" for figure in figures)
    return {
        "text/html": f"<p><b>{_inert(record.model_name)}</b> · {_inert(title)}</p>"
        f"<table><tr>{names}</tr><tr>{values}</tr></table>",
        "text/plain": f"{record.model_name} · {title}\n{line}\n",
    }


def findings_repr(record: Record) -> StaticRepr:
    findings = leading_findings(everything(record))
    sentences = [finding.text for finding in findings if is_shareable(record, finding)]
    items = "".join(f"<li>{_inert(sentence)}</li>" for sentence in sentences)
    return {
        "text/html": f"<ul>{items}</ul><p><i>Run this cell to explore the rows.</i></p>",
        "text/plain": "\n".join(f"- {sentence}" for sentence in sentences),
    }


def whole_repr(record: Record) -> StaticRepr:
    first, second = metrics_repr(record), findings_repr(record)
    return {kind: first[kind] + second[kind] for kind in first}


def _inert(words: str) -> str:
    """Notebook viewers typeset whatever stands between two dollar signs in one piece of text."""
    return escape(words).replace("$", "<span>$</span>")
