"""Reading and driving a page."""


def drawn(page, section):
    """Scrolls to a section, and waits for Plotly to draw its first chart."""
    place = page.locator(f"#{section}")
    place.locator(".explorer, .chart").first.scroll_into_view_if_needed()
    place.locator(".plot .cartesianlayer").first.wait_for(state="attached")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return place


def draw_all(page):
    for section in page.locator("section:has(.chart)").all():
        for chart in drawn(page, section.get_attribute("id")).locator(".chart:visible").all():
            chart.scroll_into_view_if_needed()
            chart.locator(".cartesianlayer").wait_for(state="attached")


def traces(place, chart=0):
    return place.locator(".plot").nth(chart).evaluate("(plot) => plot.data")


def rows(table):
    """The visible rows' texts."""
    read = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()))"
    return table.locator("tbody tr:visible").evaluate_all(read)


def click_at(page, plot, x, y):
    """Clicks a point given in the chart's own units."""
    plot.scroll_into_view_if_needed()
    left, top = plot.evaluate(
        """(plot, [x, y]) => {
            const [box, { xaxis, yaxis }] = [plot.getBoundingClientRect(), plot._fullLayout];
            return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left, top)
    plot.locator(".hovertext").first.wait_for(state="attached")
    page.mouse.click(left, top)
