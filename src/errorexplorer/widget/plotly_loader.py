"""The hidden widget that brings plotly.js."""

import zlib
from typing import ClassVar

import anywidget
import traitlets

from errorexplorer._utils.bundle import bundle


class PlotlyLoader(anywidget.AnyWidget):
    """Carries plotly.js to the browser once, for all of a kernel's explorers. It shows nothing."""

    source = traitlets.Unicode().tag(sync=True)
    digest = traitlets.Unicode().tag(sync=True)
    _shared: ClassVar["PlotlyLoader | None"] = None

    def __init__(self) -> None:
        self._esm = bundle("plotly_loader.js")
        source = bundle("plotly.js")
        super().__init__(source=source, digest=f"{zlib.crc32(source.encode()):x}")

    @staticmethod
    def shared() -> "PlotlyLoader":
        comm = PlotlyLoader._shared and PlotlyLoader._shared.comm
        # marimo closes the comm, and not the widget, when the cell that made it runs again.
        if PlotlyLoader._shared is None or comm is None or getattr(comm, "_closed", False):
            PlotlyLoader._shared = PlotlyLoader()
        return PlotlyLoader._shared
