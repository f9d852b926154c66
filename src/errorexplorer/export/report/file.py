"""The report as a page, and the page as a file that is whole or absent."""

import os
import uuid
from html import escape
from pathlib import Path

import numpy as np

from errorexplorer._utils.bundle import bundle
from errorexplorer.export.report.views import report_of, with_fewer_charts
from errorexplorer.export.report.worst_rows import check_row_count
from errorexplorer.ui.protocol.wire import as_base64, to_wire
from errorexplorer.ui.state.screen import Screen

MOST_BYTES = 5_000_000

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>{style}</style>
</head>
<body class="ee-report">
<main><h1>{title}</h1><noscript>This report needs JavaScript.</noscript></main>
<script type="application/octet-stream" id="report">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def save_report(screen: Screen, path: str | os.PathLike[str], rows: int) -> None:
    if isinstance(rows, bool) or not isinstance(rows, int | np.integer) or rows < 0:
        raise ValueError(f"rows is {rows!r}, but must be a whole number of 0 or more.")
    rows = min(int(rows), len(screen.record))
    check_row_count(screen.record, rows)
    target = Path(path).expanduser().resolve()
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise IsADirectoryError(f"{target} names a folder. Name a file, such as report.html.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}. Make it first.")
    _write_whole(target, _page(screen, rows))


def _page(screen: Screen, rows: int) -> bytes:
    title = escape(f"Where {screen.record.model_name} is wrong")
    if screen.record.model is None:
        title = "Where the predictions are wrong"
    parts = {"title": title, "style": bundle("report.css"), "script": bundle("report.js")}
    for report in with_fewer_charts(report_of(screen, rows)):
        page = _PAGE.format(data=as_base64(to_wire(report, level=6)), **parts)
        if len(content := page.encode(errors="replace")) < MOST_BYTES:
            return content
    fix = "Pass fewer rows." if rows else "Shorten the columns' names and levels."
    raise ValueError(f"The report would be over {MOST_BYTES / 1e6:g} MB. {fix}")


def _write_whole(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
