"""Colours that hold on a light and a dark page, and for colour-blind readers."""

ERROR = "#d9580d"
ERROR_BAND = "rgba(217, 88, 13, 0.14)"
GRID = "rgba(128, 136, 150, 0.16)"
GUIDE = "rgba(128, 136, 150, 0.85)"
STRIP = "rgba(128, 136, 150, 0.1)"
NEUTRAL = "#a9b3ad"
ABSENT = "#8a6a52"
# After Okabe and Ito's set, without the vermilion that would read as error.
CATEGORIES = ("#0072b2", "#e69f00", "#009e73", "#cd76a5", "#56b4e9", "#b28500", "#7a4dcd")
# Viridis, short of its palest and darkest ends.
ORDERED = ("#5a2d8c", "#4063b0", "#26828e", "#22a884", "#6ec850", "#cfc41c")
ACCENT = "#3b74e0"
ACCENT_FILL = "rgba(59, 116, 224, 0.6)"
ACCENT_BAND = "rgba(59, 116, 224, 0.12)"
SECOND = "#14a38b"
SECOND_FILL = "rgba(38, 130, 142, 0.6)"
BEHIND = "rgba(140, 148, 162, 0.3)"
# Right, false positive (or wrong) and false negative.
RESULTS = (ACCENT, "#e6a11c", "#c9420a")

# A figure that stands alone has a white page, and no style sheet.
INK = "#1b2330"
FADED = "#b4bbc8"
BAR = "#86a9ee"
ERROR_BAR = "#ec8a4f"
OTHER = "#0a7a66"


def shaded(colour: str, shade: float) -> str:
    """From pale at 0 to dark at 1."""
    depth = max(0, shade - 0.5) * (colour != FADED)
    channels = (round(channel * (1 - depth)) for channel in bytes.fromhex(colour[1:]))
    return f"rgba({', '.join(map(str, channels))}, {min(1, 0.4 + 1.1 * shade):.2f})"
