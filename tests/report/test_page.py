import csv
import io
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from browsing import copied, draw_all, drawn, rows, settled, traces
from cases import frame
from playwright.sync_api import expect

import reportgen
from reportgen.render import markup

# What Plotly's schema rejects, apart from the settings that it merely has no use for in some chart.
INVALID = """(plots) => plots.flatMap((plot) => Plotly.validate(plot.data, plot.layout) ?? [])
    .filter(({ code }) => code === "schema" || code === "value").map(({ msg }) => msg)"""
JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
AXE = Path(__file__).parents[2] / ".venv/node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(("name", "scheme"), [("digits", "light"), ("protocol", "dark"), ("crowd", "light")])
def test_every_chart_draws_and_axe_finds_nothing_serious(visit, request, name, scheme):
    page = visit(request.getfixturevalue(name), color_scheme=scheme)
    draw_all(page)
    assert page.locator(".plot").evaluate_all(INVALID) == []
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
        page.locator(".verdict:visible"),
        page.get_by_text("Majority baseline").first,
        page.locator(".notice.warning").last,
    ):
        expect(part).to_be_in_viewport(ratio=1)


def test_charts_wait_until_they_are_near(visit, digits):
    page = visit(digits)
    assert page.locator("#calibration .plot").count() == 0
    assert drawn(page, "calibration").locator(".plot").count() == 1


def test_charts_that_an_explorer_replaces_are_pictures_without_data(visit, cancer):
    page = visit(cancer)
    assert page.locator("#thresholds .at-rest .picture > svg").count() == 3
    assert page.locator(".at-rest [data-kept]").count() == 0


def test_the_policy_forbids_the_network_and_plotly_offers_no_upload(visit, digits):
    page = visit(digits)
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-") and "http" not in policy
    assert drawn(page, "top-k").locator(".plot").evaluate("(plot) => plot._context.showSendToCloud") is False


def test_tables_and_still_charts_read_without_scripts(visit, digits):
    page = visit(digits, java_script_enabled=False)
    expect(page.locator("#leaderboard table")).to_contain_text(digits.to_dict()["models"][0]["name"])
    for section in ("top-k", "confusion", "thresholds", "calibration"):
        expect(page.locator(f"#{section} .picture > svg").first).to_be_visible()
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
            assert page.locator("#confusion .picture > svg").first.bounding_box()["width"] > 300
            assert page.locator("#thresholds svg path[stroke='#0072b2']").count() > 3
        server.shutdown()


def test_printing_shows_still_charts_and_no_controls(visit, digits):
    page = visit(digits)
    place = drawn(page, "confusion")
    page.emulate_media(media="print")
    expect(place.locator(".picture > svg").first).to_be_visible()
    assert page.locator("nav:visible, select:visible, input:visible, .plot:visible").count() == 0


def test_names_stay_text(visit, awkward):
    page = visit(awkward)
    draw_all(page)
    assert page.locator("h1").inner_text() == "<u>T</u> {{7*7}}"
    ticks = page.locator("#confusion .live .ytick text").all_text_contents()
    assert ticks[1:] == awkward.to_dict()["classes"][1:]
    assert page.locator("u").count() == 0


def test_the_three_main_views_come_first(visit, ten_classes):
    page = visit(ten_classes[2])
    for section in ("top-k", "confusion", "thresholds", "classes", "calibration"):
        drawn(page, section)
    tops = page.evaluate(
        "Object.fromEntries([...document.querySelectorAll('section')].map((s) => [s.id, s.offsetTop]))"
    )
    assert (
        tops["confusion"] <= 1200 and tops["thresholds"] <= 2200 and page.evaluate("document.body.scrollHeight") <= 4500
    )
    assert page.locator("#thresholds .plot .main-svg").first.bounding_box()["width"] >= 500


def test_charts_shrink_with_the_window(visit, digits):
    page = visit(digits)
    draw_all(page)
    page.set_viewport_size({"width": 600, "height": 900})
    draw_all(page)
    assert max(page.locator(".plot:visible").evaluate_all("(plots) => plots.map((plot) => plot.layout.width)")) < 600
    assert page.evaluate("document.documentElement.scrollWidth") == 600


def test_a_wide_table_keeps_its_names_in_view(visit, protocol):
    table = visit(protocol, width=390).locator("#leaderboard .scroll").first
    table.evaluate("(scroller) => scroller.scrollTo(2000, 0)")
    assert table.evaluate("(scroller) => scroller.scrollLeft") > 200
    assert table.locator("tbody th").first.bounding_box()["x"] == table.bounding_box()["x"]


def test_folded_rows_can_be_reached_without_scripts_and_in_print(visit, crowd):
    still, live = visit(crowd, java_script_enabled=False), visit(crowd)
    assert len(rows(live.locator("#classes"))) == 12
    live.emulate_media(media="print")
    for page in (still, live):
        assert len(rows(page.locator("#classes"))) == 300 and len(rows(page.locator("#leaderboard"))) == 13
    assert len(rows(live.locator("#all-metrics .table").first)) == 12


def test_a_checkout_with_windows_line_ends_gives_a_working_page(visit, cancer, monkeypatch):
    loader = markup.environment().loader
    read = loader.get_source
    monkeypatch.setattr(loader, "get_source", lambda *name: (read(*name)[0].replace("\n", "\r\n"), *read(*name)[1:]))
    assert traces(drawn(visit(cancer), "thresholds"))


def test_a_table_sorts_by_unrounded_values(visit):
    truth = [0, 1] * 500
    results = {f"m{k}": frame(score=[0.2 + k * 1e-5, 0.8] * 500) for k in (1, 0, 2)}
    table = visit(reportgen.evaluate(results, truth=truth, metrics="accuracy,brier")).locator("#leaderboard")
    table.get_by_role("button", name="Brier score").press("Enter")
    assert [(row[1], row[5][:5]) for row in rows(table)[:3]] == [("m2", "0.040"), ("m1", "0.040"), ("m0", "0.040")]
    expect(table.locator(".meaning")).to_contain_text("mean squared error")


def test_a_table_shows_more_and_filters_by_name_alone(visit, crowd):
    table = visit(crowd).locator("#classes .table:visible")
    table.get_by_role("button", name="Show 100 more").click()
    assert len(rows(table)) == 112
    table.get_by_role("searchbox").fill("KIND 299")
    assert [row[0] for row in rows(table)] == ["kind 299"]
    table.get_by_role("searchbox").fill("95")
    assert sorted(row[0] for row in rows(table)) == ["kind 195", "kind 295", "kind 95"]


def test_a_table_copies_numbers_and_keeps_names_as_text(visit, awkward):
    table = visit(awkward, permissions=["clipboard-read"]).locator("#leaderboard .table")
    row = next(row for row in csv.DictReader(io.StringIO(copied(table))) if row["Model"] == "'=SUM(A1)_α")
    accuracy = next(m for m in awkward.to_dict()["models"] if m["name"][0] == "=")["metrics"]["accuracy"]
    found = [float(row[f"Accuracy, %{end}"]) for end in ("", " low", " high")]
    assert found == pytest.approx([100 * accuracy[key] for key in ("value", "low", "high")])


def test_a_table_copies_as_latex_with_the_escapes_of_python(visit):
    cases = json.loads((Path(__file__).parents[1] / "scripts/shared.json").read_text())["latex"]
    scorecard = reportgen.evaluate({name: [0, 1, 1] for name, _ in cases}, truth=[0, 1, 2])
    latex = copied(visit(scorecard, permissions=["clipboard-read"]).locator("#leaderboard .table"), "LaTeX")
    assert r"\toprule" in latex and all(rf"& \textbf{{{escaped}}} &" in latex for _, escaped in cases)


def test_long_names_are_copied_whole_and_no_rows_copy_nothing(visit, crowd):
    page = visit(crowd, permissions=["clipboard-read"])
    page.get_by_role("link", name="All metrics").click()
    text = copied(page.locator("#all-metrics .table").first)
    assert [row["Model"] for row in csv.DictReader(io.StringIO(text))] == [m["name"] for m in crowd.to_dict()["models"]]
    assert len(set(page.locator(".picker .highlight").all_inner_texts())) == 12
    table = page.locator("#classes .table:visible")
    table.get_by_role("searchbox").fill("no such class")
    assert copied(table) == text
    expect(table.locator(".menu summary")).to_have_text("No rows to copy")


def test_a_tab_chooses_the_rate_that_the_classes_are_drawn_by(visit, digits):
    page = visit(digits)
    page.locator("#classes .segments").get_by_role("button", name="Recall").click()
    best = next(t for t in traces(drawn(page, "classes")) if t["meta"]["model"] == digits._report.models[0].id)
    recalls = {entry["name"]: 100 * entry["recall"]["value"] for entry in digits.to_dict()["models"][0]["per_class"]}
    assert dict(zip(best["text"], best["x"], strict=True)) == pytest.approx(recalls)


def test_the_theme_is_remembered(visit, digits):
    page = visit(digits)
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")


def test_the_first_stop_of_the_keyboard_skips_the_side_bar(visit, digits):
    page = visit(digits)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the report")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()


@pytest.mark.parametrize("section", ["Calibration", "Checks"])
def test_a_link_goes_to_its_section_and_opens_it(visit, digits, section):
    page = visit(digits)
    page.get_by_role("link", name=section).click()
    settled(page)
    expect(page.locator("nav [aria-current]")).to_have_text(section)
    expect(page.locator(f"#{section.lower()} table:visible")).to_be_in_viewport()


def test_the_notebook_view_draws_inside_its_frame(browser, cancer, monkeypatch):
    shown = {}
    monkeypatch.setattr("reportgen.scorecard.is_in_notebook", lambda: True)
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.update(bundle))
    cancer.show()
    with browser.new_page() as page:
        page.set_content(shown["text/html"])
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="Thresholds").click()
        expect(frame.locator("#thresholds .live .cartesianlayer").first).to_be_attached(timeout=20_000)
