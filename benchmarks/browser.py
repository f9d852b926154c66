"""Times in real JupyterLab, for us and for the peers. `benchmarks.speed` runs them."""

import time
from functools import partial
from pathlib import Path
from statistics import median

from tests.browser.screen import Screen

REPEATS, STEPS = 15, 8
SETUP = """
import sys; sys.path.insert(0, {root!r})
import json, ipywidgets, numpy as np
from sklearn.linear_model import LinearRegression  # as in any kernel that has fitted a model
from benchmarks import brush_peers
from benchmarks.tables import mixed_table
from errorexplorer import ErrorExplorer
X, y, predicted = mixed_table({rows})
"""
CLASSES = """
ex.close()
chance = 1 / (1 + np.exp((100 - predicted) / 8))
label = np.random.default_rng(0).random(len(X)) < chance + 0.1 * (X["word"] == "east")
"""
TASK_SETUP = """
rng = np.random.default_rng(0)
rate, exposure = np.exp((predicted - 100) / 40), rng.uniform(0.1, 1, len(X))
chance = 1 / (1 + np.exp((100 - predicted) / 8))
label, counts, claims = rng.random(len(X)) < chance, rng.poisson(rate), rng.poisson(rate * exposure)
amounts = rng.gamma(2, rate / 2)
"""
TASKS = {
    "mean": "y, predicted",
    "counts": "counts, rate",
    "rates with an exposure": "claims / exposure, rate, sample_weight=exposure, loss='poisson'",
    "gamma": "amounts, rate, loss='gamma'",
    "tweedie": "amounts * (counts > 0), rate, loss='tweedie'",
    "quantile": "y, predicted + 5, quantile=0.9",
    "interval": "y, predicted, interval=(predicted - 6, predicted + 6, 0.9)",
    "baseline": "y, predicted, baseline=predicted.round(-1)",
    "probability": "label, y_proba=chance",
    "costs": "label, y_proba=chance, loss={'false_positive': 1, 'false_negative': amounts}",
}
REGRESSION = "ex = ErrorExplorer.from_predictions(X, y, predicted); ex"
# Resolves with the time from the event, or from now, to the end of the first paint after which a
# new or changed element matches the selector.
WATCH = """([event, selector, isNew]) => new Promise((armed) => {
    const old = isNew && document.querySelector(selector);
    window.timing ??= {};
    window.timing[selector] = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`Nothing was painted after ${event}`)), 60000);
        let start = event ? null : performance.now();
        const check = () => {
            const found = document.querySelector(selector);
            if (start === null || !found || found === old) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        };
        // After the page's own handlers, which mark the explorer busy.
        const begin = ({ timeStamp }) => setTimeout(() => ((start = timeStamp), check()));
        if (event) addEventListener(event, begin, { once: true, capture: true });
        const observer = new MutationObserver(check);
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    });
    armed();
})"""
DRAWN, SETTLED = ".errorexplorer[data-selected-rows]", ".errorexplorer[aria-busy='false']"
COUNT_UPDATES = """(summary) => {
    window.updates = 0;
    new MutationObserver(() => updates++).observe(summary, { subtree: true, characterData: true });
}"""


def timed(page, action, event, selector=SETTLED, is_new=False):
    page.evaluate(WATCH, [event, selector, is_new])
    action()
    return page.evaluate("(selector) => timing[selector]", selector)


def first_paint(notebook, code=REGRESSION):
    """To the charts, and to the segments."""
    notebook.page.evaluate(WATCH, [None, DRAWN, True])
    settled = timed(notebook.page, lambda: notebook.run_cell(code), None, is_new=True)
    return notebook.page.evaluate("(selector) => timing[selector]", DRAWN), settled


def drag(page, first, *rest, steps=STEPS):
    """The mouse is released with no pause, so the last step is still with the kernel."""
    page.mouse.move(*first)
    page.mouse.down()
    for pixel in rest:
        page.mouse.move(*pixel, steps=max(steps // len(rest), 1))
    page.mouse.up()


def brushes(screen, path):
    times = []
    for at in range(REPEATS):
        pixels = [screen.pixel(*point) for point in path(at / REPEATS)]
        times.append(timed(screen.page, lambda: drag(screen.page, *pixels), "pointerup"))  # noqa: B023
        share = screen.count
        screen.click("Clear")
    return median(times), share


def half_box(shift):
    return [(100 + shift, -25), (140, 25)]


def half_lasso(shift):
    return [(100, -22), (120, -23), (140, -10), (140, 10), (118, 23), (100 + shift, 22)]


def updates_a_second(screen):
    """While a box of half the rows slides to and fro."""
    page, (x, y) = screen.page, screen.pixel(104, 0)
    drag(page, screen.pixel(92.5, -25), screen.pixel(107.5, 25))
    screen.settle()
    page.mouse.move(x, y)
    page.mouse.down()
    screen.root.locator(".ee-summary").evaluate(COUNT_UPDATES)
    began = time.perf_counter()
    for to in (x + 60, x - 30, x + 40):
        page.mouse.move(to, y, steps=30)
    rate = page.evaluate("updates") / (time.perf_counter() - began)
    page.mouse.up()
    screen.click("Clear")
    return rate


def bytes_a_brush(screen):
    sizes, page = [], screen.page
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    # Binary frames are reported as base64.
    session.on(
        "Network.webSocketFrameReceived",
        lambda event: sizes.append(len(event["response"]["payloadData"]) * 3 // 4),
    )
    first, last = (screen.pixel(*point) for point in half_box(0))
    screen.drag_pixels(first, last, release=False)
    page.wait_for_timeout(1_500)
    sizes.clear()
    page.mouse.move(last[0] - 5, last[1] - 5)
    page.mouse.up()
    page.wait_for_timeout(1_000)
    session.detach()
    screen.click("Clear")
    return sum(sizes)


def other_gestures(screen):
    page, root = screen.page, screen.root

    def click(role, name):
        return timed(page, root.get_by_role(role, name=name).first.click, "click")

    def choose(title):
        picker = root.get_by_label("Horizontal axis")
        return timed(page, lambda: picker.select_option(label=title), "change")

    def zoom(at):
        pixels = screen.pixel(90 + at, -10), screen.pixel(120, 10)
        screen.click("Zoom to a box, or Ctrl and scroll")
        took = timed(page, lambda: drag(page, *pixels), "pointerup")
        screen.click("Show everything")
        return took

    yield "zoom (ms)", median(map(zoom, range(5)))
    axes = ["normal3", "skewed0", "word", "date", "predicted"]
    yield "change an axis (ms)", median(map(choose, axes))
    tabs = ["Findings", "Drivers", "Contrast", "Heatmap", "Diagnostics", "Model", "Explore", "Rows"]
    yield "a tab's first opening, the slowest (ms)", max(click("tab", each) for each in tabs)
    yield "change a tab (ms)", median(click("tab", each) for each in tabs)
    columns = ["actual", "predicted", "residual", "unusualness", "normal0"]
    yield "sort (ms)", median(click("button", each) for each in columns)
    yield "page (ms)", median(click("button", "Next rows") for _ in range(5))


def classifier(notebook):
    notebook.run(CLASSES)
    code = "ex = ErrorExplorer.from_predictions(X, label, y_proba=chance); ex"
    yield "classifier: first paint (ms)", first_paint(notebook, code)[0]
    screen, page = Screen(notebook), notebook.page
    took, _ = brushes(screen, lambda shift: [(0.5 + shift / 100, -0.45), (1, 1.45)])
    yield "classifier: mouse-up to painted (ms)", took
    screen.root.get_by_label("Threshold").focus()
    moves = [timed(page, lambda: page.keyboard.press("ArrowLeft"), "change") for _ in range(9)]
    yield "classifier: move the threshold (ms)", median(moves)


def ours(lab, rows):
    with lab.notebook() as notebook:
        notebook.run(SETUP.format(root=str(Path(__file__).parent.parent), rows=rows))
        yield "first paint, new kernel (ms)", first_paint(notebook)[0]
        again = [notebook.run("ex.close()") or first_paint(notebook) for _ in range(3)]
        yield "first paint (ms)", median(drawn for drawn, _ in again)
        yield "the segments, after that (ms)", median(settled - drawn for drawn, settled in again)
        state = "json.dumps(ipywidgets.Widget.get_manager_state(widgets=[ex, ex.layout]))"
        yield "saved state (KB)", notebook.value(f"len({state})") / 1_000
        screen = Screen(notebook)
        took, selected = brushes(screen, half_box)
        yield "mouse-up to painted (ms)", took
        yield "rows selected (%)", 100 * selected / rows
        yield "updates a second", updates_a_second(screen)
        yield "sent for a brush (KB)", bytes_a_brush(screen) / 1_000
        screen.click("Select with a lasso")
        yield "mouse-up to painted, lasso (ms)", brushes(screen, half_lasso)[0]
        yield from other_gestures(screen)
        yield from classifier(notebook)


def each_task(lab, rows):
    """A box over the right of the scatter."""
    with lab.notebook() as notebook:
        notebook.run(SETUP.format(root=str(Path(__file__).parent.parent), rows=rows) + TASK_SETUP)
        for name, arguments in TASKS.items():
            drawn, _ = first_paint(
                notebook, f"ex = ErrorExplorer.from_predictions(X, {arguments}); ex"
            )
            screen, times = Screen(notebook), []
            box = screen.root.locator("[data-view='scatter']").bounding_box()
            for at in range(REPEATS):
                corners = [
                    (box["x"] + across * box["width"], box["y"] + down * box["height"])
                    for across, down in ((0.15 + at / 500, 0.2), (0.9, 0.85))
                ]
                times.append(timed(screen.page, partial(drag, screen.page, *corners), "pointerup"))
                selected = screen.count
                screen.click("Clear")
            yield (
                name,
                {
                    "first paint (ms)": drawn,
                    "brush (ms)": median(times),
                    "selected (%)": 100 * selected / rows,
                },
            )
            notebook.run("ex.close()")


def peer(lab, name, rows):
    with lab.notebook() as notebook:
        page = notebook.page
        notebook.run(SETUP.format(root=str(Path(__file__).parent.parent), rows=rows))
        notebook.run_cell(f"brush_peers.{name}(brush_peers.prepared(X, y, predicted))")
        plot = page.locator(".jp-OutputArea canvas").first
        plot.wait_for(timeout=120_000)
        page.wait_for_timeout(8_000)
        box, times, shares = plot.bounding_box(), [], []
        for at in range(REPEATS // 2):
            # From either side in turn, since a drag that starts in the last box would move it.
            outer, inner = (box["x"] + box["width"] * each for each in ((0.05, 0.95)[at % 2], 0.52))
            page.mouse.move(outer, box["y"] + 30)
            page.mouse.down()
            page.mouse.move(outer + 2, box["y"] + 34, steps=2)
            page.wait_for_timeout(1_000)
            page.mouse.move(inner + at, box["y"] + box["height"] - 30, steps=STEPS)
            times.append(timed(page, page.mouse.up, "pointerup", "[data-peer-rows]", is_new=True))
            shares.append(int(page.locator("[data-peer-rows]").get_attribute("data-peer-rows")))
            page.wait_for_timeout(2_000)
        yield "mouse-up to painted (ms)", median(times)
        yield "rows selected (%)", 100 * median(shares) / rows
