from pathlib import Path

# Installing the package puts it there, with the bundle's other dependencies.
SOURCE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


def serious_violations(page):
    """What axe-core rates serious or critical within the explorer."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ const define = undefined; {SOURCE.read_text('utf-8')} }}")
    page.mouse.move(0, 0)
    found = page.evaluate("async () => (await axe.run('.errorexplorer')).violations")
    return [
        f"{each['id']}: {node['html'][:150]} {node['failureSummary'][-170:]}"
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"][:3]
    ]
