"""Many explorers in one notebook, and one cell run many times."""

from playwright.sync_api import expect

from tests.browser.screen import Screen
from tests.browser.test_explore import BOX, IN_BOX, LATTICE, assert_selected


def test_twenty_explorers_share_one_plotly(lab):
    with lab.notebook(cells=[LATTICE.format(rows=500)] * 20) as notebook:
        page, sizes = notebook.page, []
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.on(
            "Network.webSocketFrameReceived",
            lambda event: sizes.append(len(event["response"]["payloadData"])),
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".errorexplorer")).to_have_count(20, timeout=60_000)
        expected = notebook.value(f"len(df.query({IN_BOX!r}))")
        for at in range(20):
            page.locator(".errorexplorer").nth(at).scroll_into_view_if_needed()
            screen = Screen(notebook, at)
            assert screen.count == 500
            screen.drag(*BOX)
            assert screen.count == expected
        assert sum(size > 500_000 for size in sizes) == 1
        assert notebook.errors == []


def test_a_cell_run_thirty_times_leaves_nothing_behind(notebook):
    page, session = notebook.page, notebook.page.context.new_cdp_session(notebook.page)

    def counts_after(runs):
        for _ in range(runs):
            screen = Screen.show(notebook, LATTICE.format(rows=500))
            screen.root.evaluate("(root) => void (window.roots ??= []).push(new WeakRef(root))")
        page.wait_for_timeout(600)
        session.send("HeapProfiler.collectGarbage")
        return screen, session.send("Memory.getDOMCounters")["jsEventListeners"]

    _, before = counts_after(5)
    screen, after = counts_after(25)
    # One explorer has over a hundred listeners. The host keeps a few of its own for each output.
    assert after - before < 25 * 10
    assert page.evaluate("roots.filter((root) => root.deref()?.childElementCount).length") == 1
    assert page.locator(".js-plotly-plot").count() == 1
    screen.drag(*BOX)
    assert_selected(screen, IN_BOX)
