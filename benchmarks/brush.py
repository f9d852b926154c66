"""First paint and brushing in real JupyterLab: python -m benchmarks.brush [rows ...]"""

import statistics
import sys
import tempfile
from pathlib import Path

from tests.browser.lab import running_lab
from tests.browser.screen import Screen

REPEATS = 15
SETUP = """
import sys, time; sys.path.insert(0, {root!r})
from benchmarks.tables import mixed_table
import sklearn.linear_model
from errorexplorer import ErrorExplorer
X, y, predicted = mixed_table({rows})
"""
CLASSES = """
import numpy as np
ex.close()
chance = 1 / (1 + np.exp((100 - predicted) / 8))
label = np.random.default_rng(0).random(len(X)) < chance + 0.1 * (X["word"] == "east")
"""
# Resolves with the time from the event to the end of the first paint that leaves nothing pending.
# With no event: from now until a new explorer has painted its charts.
WATCH = """(event) => {
    const old = document.querySelector(".errorexplorer");
    window.timing = new Promise((resolve) => {
        let start = event ? null : performance.now();
        const check = () => {
            const state = event ? "[aria-busy='false']" : "[data-selected-rows]";
            const root = document.querySelector(`.errorexplorer${state}`);
            if (start === null || !root || (!event && root === old)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        };
        const begin = ({ timeStamp }) => ((start = timeStamp), check());
        if (event) addEventListener(event, begin, { once: true });
        const observer = new MutationObserver(check);
        const attributeFilter = ["aria-busy", "data-selected-rows"];
        observer.observe(document.body, { subtree: true, attributeFilter });
    });
}"""


def first_paint(notebook, code="ex = ErrorExplorer.from_predictions(X, y, predicted); ex"):
    notebook.page.evaluate(WATCH, None)
    notebook.run_cell(code)
    milliseconds = notebook.page.evaluate("timing")
    Screen(notebook)
    return milliseconds


def timed_drag(screen, pixels):
    """Mouse-up to painted, with no pause: the last step is still with the kernel."""
    screen.page.evaluate(WATCH, "pointerup")
    screen.drag_pixels(*pixels, release=False)
    screen.page.mouse.up()
    return screen.page.evaluate("timing")


def half_boxes(screen):
    for at in range(REPEATS):
        yield [screen.pixel(100 + at / 20, -12), screen.pixel(140, 12 + at / 20)]


def half_lassos(screen):
    for at in range(REPEATS):
        path = [(100, -12), (120, -13), (135, -5), (135, 6), (118, 13), (100 + at / 20, 12)]
        yield [screen.pixel(*point) for point in path]


def frame_bytes(screen):
    sizes = []
    session = screen.page.context.new_cdp_session(screen.page)
    session.send("Network.enable")
    # Binary frames are reported as base64.
    session.on(
        "Network.webSocketFrameReceived",
        lambda event: sizes.append(len(event["response"]["payloadData"]) * 3 // 4),
    )
    first, last = next(half_boxes(screen))
    screen.drag_pixels(first, last, release=False)
    screen.page.wait_for_timeout(1_000)
    sizes.clear()
    screen.page.mouse.move(last[0] - 5, last[1] - 5)
    screen.page.mouse.up()
    screen.page.wait_for_timeout(1_000)
    session.detach()
    return sum(sizes)


def measure(lab, rows):
    with lab.notebook() as notebook:
        notebook.run(SETUP.format(root=str(Path(__file__).parent.parent), rows=rows))
        figures = {"first paint, new kernel (ms)": first_paint(notebook)}
        again = [notebook.run("ex.close()") or first_paint(notebook) for _ in range(3)]
        figures["first paint, again (ms)"] = statistics.median(again)
        screen = Screen(notebook)
        figures["KB a brush"] = frame_bytes(screen) / 1_000
        for tool, paths in (("a box", half_boxes), ("with a lasso", half_lassos)):
            screen.click(f"Select {tool}")
            times = []
            for pixels in paths(screen):
                screen.click("Clear")
                times.append(timed_drag(screen, pixels))
            figures[f"mouse-up to painted, {tool.split()[-1]} (ms)"] = statistics.median(times)
        figures["rows selected (%)"] = 100 * screen.count / rows
        return figures | classifier(notebook)


def classifier(notebook):
    notebook.run(CLASSES)
    code = "ex = ErrorExplorer.from_predictions(X, label, y_proba=chance); ex"
    figures = {"classifier: first paint (ms)": first_paint(notebook, code)}
    screen, brushes, moves = Screen(notebook), [], []
    for at in range(REPEATS):
        brushes.append(
            timed_drag(screen, [screen.pixel(0.5 + at / 1_000, -0.45), screen.pixel(1, 1.45)])
        )
        screen.click("Clear")
    screen.root.get_by_label("Threshold").focus()
    for _ in range(REPEATS):
        notebook.page.evaluate(WATCH, "change")
        notebook.page.keyboard.press("ArrowLeft")
        moves.append(notebook.page.evaluate("timing"))
    figures["classifier: mouse-up to painted (ms)"] = statistics.median(brushes)
    return figures | {"classifier: threshold move (ms)": statistics.median(moves)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
        for rows in map(int, sys.argv[1:] or (10_000, 100_000, 1_000_000)):
            print(f"{rows:,} rows × 20 columns")
            for name, figure in measure(lab, rows).items():
                print(f"  {name:40}{figure:8.0f}")
