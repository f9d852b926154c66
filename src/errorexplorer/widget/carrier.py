"""The hidden widget that brings plotly.js."""

import zlib
from typing import ClassVar

import anywidget
import traitlets

from errorexplorer.bundle import bundle


class Carrier(anywidget.AnyWidget):
    """Carries plotly.js to the browser once, for all of a kernel's explorers. It shows nothing."""

    source = traitlets.Unicode().tag(sync=True)
    digest = traitlets.Unicode().tag(sync=True)
    _shared: ClassVar["Carrier | None"] = None

    def __init__(self) -> None:
        self._esm, source = bundle("carrier.js"), bundle("plotly.js")
        super().__init__(source=source, digest=f"{zlib.crc32(source.encode()):x}")

    @staticmethod
    def shared() -> "Carrier":
        comm = Carrier._shared and Carrier._shared.comm
        # marimo closes the comm, and not the widget, when the cell that made it runs again.
        if Carrier._shared is None or comm is None or getattr(comm, "_closed", False):
            Carrier._shared = Carrier()
        return Carrier._shared
