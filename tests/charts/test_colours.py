"""Colours that stand side by side must differ for readers who lack one kind of cone."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from errorexplorer.charts import palette

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PAIRS = [
    *combinations([*palette.CATEGORIES, palette.NEUTRAL, palette.ABSENT], 2),
    *combinations(palette.RESULTS, 2),
    *combinations([palette.BAR, palette.ERROR_BAR, palette.OTHER], 2),
    *combinations([palette.ACCENT, palette.ERROR, palette.SECOND], 2),
    *pairwise(palette.ORDERED),
]


def cielab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ (vision @ linear).clip(0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("name", VISIONS)
def test_colours_stay_apart(name):
    gaps = {
        pair: round(np.linalg.norm(np.subtract(*(cielab(each, VISIONS[name]) for each in pair))))
        for pair in PAIRS
    }
    assert {pair: gap for pair, gap in gaps.items() if gap < 12} == {}
