"""An explorer as a user meets it: things to drag, click and read."""


class Screen:
    def __init__(self, notebook, at=0):
        self.notebook, self.page = notebook, notebook.page
        self.root = self.page.locator(".errorexplorer").nth(at)
        self.settle()

    @classmethod
    def show(cls, notebook, code):
        notebook.run_cell(code)
        return cls(notebook)

    def settle(self):
        self.root.and_(self.page.locator("[aria-busy='false']")).wait_for(timeout=60_000)

    @property
    def count(self):
        self.settle()
        return int(self.root.get_attribute("data-selected-rows"))

    @property
    def chips(self):
        self.settle()
        return self.root.locator(".ee-chips li > span[title]").all_inner_texts()

    def view(self, name):
        return self.root.locator(f"[data-view='{name}']")

    def click(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def open(self, tab):
        self.root.get_by_role("tab", name=tab, exact=True).click()
        self.settle()

    def choose(self, label, option):
        self.root.get_by_label(label, exact=True).select_option(label=option)
        self.settle()

    def pixel(self, x, y, view="scatter"):
        """Where a point lies on the page, by plotly.js's own account of its axes."""
        return (
            self.view(view)
            .locator(".ee-axes")
            .evaluate(
                """(chart, [x, y]) => {
                const { xaxis, yaxis } = chart._fullLayout;
                const { left, top } = chart.getBoundingClientRect();
                return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
            }""",
                [x, y],
            )
        )

    def drag(self, *points, view="scatter", release=True):
        """Through points in the data's units, with no pause before the release."""
        self.drag_pixels(*(self.pixel(*point, view) for point in points), release=release)

    def drag_pixels(self, first, *rest, release=True):
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for pixel in rest:
            self.page.mouse.move(*pixel, steps=4)
        if release:
            self.page.mouse.up()
            self.settle()

    def bars(self, column):
        """Searches for the column's chart, so that it is on the page."""
        chart = self.root.get_by_role("listbox", name=column, exact=True)
        if not chart.count():
            self.root.get_by_label("Find a column").fill(column)
            self.settle()
        return chart.get_by_role("option")

    def visit_tabs(self):
        """Opens each lower panel, and each page and topic, and gives its name."""
        for label in ("Tables", "Pages"):
            for name in self._tabs(label)[::-1]:
                self._open_at(label, name)
                for topic in self._tabs("Topics")[1:] if label == "Pages" else []:
                    yield name
                    self._open_at("Topics", name := topic)
                yield name

    def _tabs(self, label):
        tabs = self.root.get_by_role("tablist", name=label).get_by_role("tab")
        return [each.removesuffix("!") for each in tabs.all_text_contents()]

    def _open_at(self, label, name):
        self.root.get_by_role("tablist", name=label).get_by_role("tab", name=name).click()
        self.settle()

    def table_column(self, title, view="rows"):
        self.settle()
        at = self.view(view).locator("thead th").all_inner_texts().index(title)
        return self.view(view).locator(f"tbody td:nth-child({at + 1})").all_inner_texts()
