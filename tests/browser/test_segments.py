from playwright.sync_api import expect

from tests.browser.screen import Screen
from tests.browser.test_explore import assert_selected

PLANTED = """
import numpy as np, pandas as pd
from errorexplorer import ErrorExplorer
rng, rows = np.random.default_rng(0), {rows}
df = pd.DataFrame({{"shop": rng.choice(list("ABCD"), rows), "hour": rng.integers(0, 8, rows)}})
df["ward"] = rng.integers(0, 900, rows)
p = rng.normal(size=rows)
spread, shift = 4 * (df.shop == "C") * {strength}, 2 * (df.hour == 3) * {strength}
y = p + rng.normal(shift, 1 + spread)
ex = ErrorExplorer.from_predictions(df, y, p, groups="ward")
ex
"""


def test_segments_select_overlap_and_are_kept(notebook):
    # Large enough for the search to follow the first paint.
    screen = Screen.show(notebook, PLANTED.format(rows=400_000, strength=1))
    table = screen.view("segments")
    table.get_by_role("button", name="shop = C", exact=True).click()
    assert_selected(screen, "shop == 'C'")
    assert screen.table_column("selected", "segments")[:2] == ["100%", "25%"]
    table.get_by_role("button", name="bias", exact=True).click()
    assert screen.table_column("segment", "segments")[0] == "hour = 3"

    screen.click("Search within selection")
    table.get_by_role("button", name="hour = 3", exact=True).click()
    assert_selected(screen, "shop == 'C' and hour == 3")
    screen.click("Keep as segment")
    notebook.page.keyboard.type("<b>mine</b>\n")
    screen.click("Clear")
    table.get_by_role("button", name="<b>mine</b>", exact=True).click()
    assert_selected(screen, "shop == 'C' and hour == 3")
    assert notebook.value("list(ex.kept)") == ["<b>mine</b>"]


def test_findings_heatmap_contrast_and_groups_select(notebook):
    screen = Screen.show(notebook, PLANTED.format(rows=5_000, strength=1))
    screen.open("Findings")
    screen.view("findings").get_by_text("Where hour = 3,").click()
    assert_selected(screen, "hour == 3")
    screen.open("Contrast")
    assert screen.table_column("more often", "contrast")[0] == "hour = 3"
    screen.click("Clear")
    screen.open("Heatmap")
    screen.view("heatmap").get_by_role("button", name="shop B, hour 5:").click()
    assert_selected(screen, "shop == 'B' and hour == 5")
    screen.click("Clear")
    screen.open("Groups")
    ward = screen.table_column("ward", "groups")[0]
    screen.view("groups").locator("tbody tr").first.click()
    assert_selected(screen, f"ward == {ward}")


def test_noise_is_called_noise(notebook):
    screen = Screen.show(notebook, PLANTED.format(rows=5_000, strength=0))
    expect(screen.view("segments")).to_contain_text("No segment stands out beyond chance")
