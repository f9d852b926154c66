"""Sliders, fields, switches and buttons. Each is declared once, with what it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from errorexplorer.ui.protocol.frames import ControlKind, ControlState
from errorexplorer.ui.state.screen import Screen


@dataclass(frozen=True)
class Control:
    kind: ControlKind
    key: str
    label: str
    value: float = 0
    """For a switch or a menu, the place of the chosen option."""
    limits: tuple[float, float, float] = (0, 0, 0)
    """The least value, the greatest, and a slider's step."""
    readout: str = ""
    options: Sequence[str] = ()
    mark: float | None = None
    is_enabled: bool = True
    action: Callable[[Screen, float], Screen] | None = None
    """By default the value is stored in the screen's settings, under `key`."""

    def state(self) -> ControlState:
        return {
            "kind": self.kind,
            "key": self.key,
            "label": self.label,
            "value": self.value,
            "limits": self.limits,
            "readout": self.readout,
            "options": list(self.options),
            "mark": self.mark,
            "enabled": self.is_enabled,
        }

    def apply(self, screen: Screen, value: float) -> Screen:
        least, greatest = (0, len(self.options) - 1) if self.options else self.limits[:2]
        if not least <= value <= greatest:
            raise ValueError(f"{self.label} must lie from {least:g} to {greatest:g}.")
        if self.action:
            return self.action(screen, value)
        return replace(screen, settings={**screen.settings, self.key: value})


def button(
    key: str, label: str, action: Callable[[Screen], Screen], *, is_enabled: bool = True
) -> Control:
    return Control(
        "button", key, label, is_enabled=is_enabled, action=lambda screen, _: action(screen)
    )
