import csv
import io
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from browsing import draw_all, drawn, rows, traces
from playwright.sync_api import expect

JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
AXE = Path(__file__).parents[2] / ".venv/node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(("name", "scheme"), [("digits", "light"), ("protocol", "dark"), ("crowd", "light")])
def test_every_chart_draws_and_axe_finds_nothing_serious(visit, request, name, scheme):
    page = visit(request.getfixturevalue(name), color_scheme=scheme)
    draw_all(page)
    page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize("name", ["protocol", "crowd"])
def test_a_phone_never_scrolls_sideways(visit, request, name):
    page = visit(request.getfixturevalue(name), width=390)
    draw_all(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_first_screen_holds_the_verdict_the_leaderboard_and_the_warnings(visit, protocol):
    page = visit(protocol)
    for part in (
        page.locator(".verdict"),
        page.get_by_text("Majority baseline").first,
        page.locator(".notice.warning").last,
    ):
        expect(part).to_be_in_viewport(ratio=1)


def test_charts_wait_until_they_are_near(visit, digits):
    page = visit(digits)
    assert page.locator("#calibration .plot").count() == 0
    assert drawn(page, "calibration").locator(".plot").count() == 1


def test_the_policy_forbids_the_network_and_plotly_offers_no_upload(visit, digits):
    page = visit(digits)
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-") and "http" not in policy
    assert drawn(page, "top-k").locator(".plot").evaluate("(plot) => plot._context.showSendToCloud") is False


def test_tables_and_still_charts_read_without_scripts(visit, digits):
    page = visit(digits, java_script_enabled=False)
    expect(page.locator("#leaderboard table")).to_contain_text(digits.to_dict()["models"][0]["name"])
    for section in ("top-k", "confusion", "thresholds", "calibration"):
        expect(page.locator(f"#{section} .chart > svg").first).to_be_visible()
    assert page.locator("button, select, input").count() == 0


def test_the_page_reads_under_the_policy_of_jenkins(browser, digits, tmp_path):
    class Jenkins(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", JENKINS)
            super().end_headers()

    digits.write(tmp_path / "page.html")
    with HTTPServer(("127.0.0.1", 0), partial(Jenkins, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.new_page() as page:
            page.goto(f"http://127.0.0.1:{server.server_port}/page.html")
            assert page.locator("html.ready").count() == 0
            assert page.locator("body").evaluate("(body) => getComputedStyle(body).display") == "block"
            expect(page.locator("#leaderboard table")).to_be_visible()
            assert page.locator("#confusion .chart > svg").first.bounding_box()["width"] > 300
            assert page.locator("#thresholds svg path[stroke='#0072b2']").count() > 3
        server.shutdown()


def test_printing_shows_still_charts_and_no_controls(visit, digits):
    page = visit(digits)
    place = drawn(page, "confusion")
    page.emulate_media(media="print")
    expect(place.locator(".chart > svg").first).to_be_visible()
    assert page.locator("nav:visible, select:visible, input:visible, .plot:visible").count() == 0


def test_names_stay_text(visit, awkward):
    page = visit(awkward)
    draw_all(page)
    assert page.locator("h1").inner_text() == "<u>T</u> {{7*7}}"
    ticks = page.locator("#confusion .live .ytick text").all_text_contents()
    assert ticks[1:] == awkward.to_dict()["classes"][1:]
    assert page.locator("u").count() == 0


def test_a_table_sorts_by_keyboard_filters_and_shows_more(visit, crowd):
    table = visit(crowd).locator("#classes .table").first
    per_class = crowd.to_dict()["models"][0]["per_class"]
    table.get_by_role("button", name="Precision").press("Enter")
    best = sorted((100 * entry["precision"]["value"] for entry in per_class), reverse=True)[:12]
    assert [float(row[2].split()[0]) for row in rows(table)] == pytest.approx(best, abs=0.051)
    table.get_by_role("button", name="Show more").click()
    assert len(rows(table)) == 112
    table.get_by_role("searchbox").fill("KIND 299")
    assert [row[0] for row in rows(table)] == ["kind 299"]


def test_a_table_copies_as_csv_and_latex(visit, awkward):
    page = visit(awkward, permissions=["clipboard-read"])
    table, copied = page.locator("#leaderboard .table"), {}
    for name in ("CSV", "LaTeX"):
        table.get_by_role("button", name=f"Copy {name}").click()
        copied[name] = page.evaluate("navigator.clipboard.readText()")
    found = {row["Model"]: row for row in csv.DictReader(io.StringIO(copied["CSV"]))}
    accuracy = next(m for m in awkward.to_dict()["models"] if m["name"][0] == "=")["metrics"]["accuracy"]
    assert found["'=SUM(A1)_α"]["Accuracy, %"] == f"{100 * accuracy['value']:.1f}"
    assert found["'=SUM(A1)_α"]["Accuracy, % interval"] == f"{100 * accuracy['low']:.1f}–{100 * accuracy['high']:.1f}"
    assert r"\toprule" in copied["LaTeX"] and r"(A1)\_" in copied["LaTeX"] and r"Accuracy, \%" in copied["LaTeX"]


def test_a_menu_chooses_the_pair(visit, digits):
    place = visit(digits).locator("#head-to-head")
    a, b = (model["name"] for model in digits.to_dict()["models"][1:])
    place.get_by_label("Pair").select_option(f"{a} against {b}")
    pair = next(c for c in digits.to_dict()["comparisons"] if (c["a"], c["b"], c["metric"]) == (a, b, "accuracy"))
    counts = {row[0]: row[1] for row in rows(place)}
    assert (counts[f"Only {a}"], counts[f"Only {b}"]) == (str(pair["only_a_right"]), str(pair["only_b_right"]))


def test_hiding_and_highlighting_reach_tables_and_charts(visit, digits):
    page = visit(digits)
    first, second, third = (model["name"] for model in digits.to_dict()["models"])
    place = drawn(page, "top-k")
    page.get_by_label(f"Show {first}").uncheck()
    page.get_by_label(f"Highlight {third}").click()
    assert [row[1] for row in rows(page.locator("#leaderboard"))][:2] == [second, third]
    assert {trace["meta"]["model"]: trace["opacity"] for trace in traces(place)} == {1: 0.25, 2: 1}
    expect(page.locator("#leaderboard tr.highlighted")).to_contain_text(third)


def test_a_model_beyond_the_leaders_can_be_brought_into_every_chart(visit, crowd):
    page = visit(crowd)
    place = drawn(page, "classes")
    assert {trace["meta"]["model"] for trace in traces(place)} == {0, 1, 2}
    page.locator(".picker button").nth(8).click()
    assert {trace["meta"]["model"] for trace in traces(place)} == {0, 1, 2, 8}
    assert place.get_by_label("Model", exact=True).evaluate("(menu) => menu.selectedIndex") == 8


def test_the_theme_button_and_the_links_work(visit, digits):
    page = visit(digits)
    page.get_by_role("button", name="Dark theme").click()
    assert page.locator("body").evaluate("(body) => getComputedStyle(body).backgroundColor") == "rgb(20, 22, 27)"
    page.get_by_role("link", name="Calibration").click()
    expect(page.locator("nav [aria-current]")).to_have_text("Calibration")


def test_the_notebook_view_draws_inside_its_frame(browser, cancer):
    with browser.new_page() as page:
        page.set_content(cancer._repr_html_())
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="Thresholds").click()
        expect(frame.locator("#thresholds .live .cartesianlayer").first).to_be_attached(timeout=20_000)
