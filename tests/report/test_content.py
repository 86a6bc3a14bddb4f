"""What the report says and leaves out, read from its blocks."""

import re
from pathlib import Path

import numpy as np
import pytest
from cases import frame, right_on
from scipy.special import expit

import reportgen
from reportgen import InputError
from reportgen.content.blocks import walk
from reportgen.content.figure_blocks import Figure
from reportgen.content.table_blocks import Table
from reportgen.content.text_blocks import Notice, Text


def blocks(scorecard, title, kind):
    (section,) = (section for section in scorecard._report.sections if section.title == title)
    return [block for block in walk(section.blocks) if isinstance(block, kind)]


def lead(scorecard, title):
    return blocks(scorecard, title, Text)[0].text


def column(table, title):
    at = [each.title for each in table.columns].index(title)
    return [row.cells[at] for row in table.rows]


def titles(scorecard):
    return [section.title for section in scorecard._report.sections]


def test_sections_with_nothing_to_show_are_absent_and_one_line_says_what_to_save():
    scorecard = reportgen.evaluate({"m": [0, 1, 1, 2]}, truth=[0, 1, 2, 2])
    assert titles(scorecard) == [
        "Leaderboard",
        "Mistakes",
        "Confusion",
        "Classes",
        "All metrics",
        "Checks",
        "Methods",
        "References",
    ]
    assert "top-k accuracy, threshold curves and calibration" in scorecard._report.advice


def test_sections_are_chosen_by_their_headings_in_the_order_given(examples):
    scorecard = reportgen.evaluate(examples / "cancer/*.csv", sections=["Head to head,confusion", "top_k"])
    assert titles(scorecard) == ["Head to head", "Confusion"] and "top-k" in scorecard._report.advice
    with pytest.raises(InputError, match="Did you mean 'confusion'"):
        reportgen.evaluate("unread.csv", sections="confusoin")


def test_the_given_order_reaches_tables_but_not_the_json():
    scorecard = reportgen.evaluate({"worse": right_on(60, 100), "better": right_on(90, 100)}, order="given")
    assert [cell.text for cell in column(scorecard._report.leaderboard, "#")[:2]] == ["2", "1"]
    assert [each.title for each in blocks(scorecard, "All metrics", Table)[0].columns[1:3]] == ["worse", "better"]
    assert [model["name"] for model in scorecard.to_dict()["models"]] == ["better", "worse"]


def test_paths_are_shown_from_the_folder_that_the_inputs_share(command, folder):
    (folder / "private/runs").mkdir(parents=True)
    right_on(8, 10).drop("label").write_csv("private/runs/a.csv")
    right_on(8, 10).drop("prediction").write_csv("private/truth.csv")
    command(f"A={folder}/private/runs/*.csv", f"--truth={folder}/private/truth.csv", "-o", folder / "site/r.html")
    page = Path("site/r.html").read_text()
    assert "reportgen &#39;A=runs/*.csv&#39; --output r.html --truth truth.csv" in page and ">runs/a.csv<" in page
    assert str(folder) not in page


def test_metrics_that_cannot_differ_are_given_once(ten_classes):
    scorecard = ten_classes[2]
    (table, *_), (note,) = blocks(scorecard, "All metrics", Table), blocks(scorecard, "All metrics", Text)
    values = [round(cell.value, 9) for cell in column(table, "big")]
    assert (
        len(set(values)) == len(values) and "weighted recall are not listed, because they equal accuracy" in note.text
    )
    metrics = scorecard.to_dict()["models"][0]["metrics"]
    shown = {round(value / scale, 9) for value in values for scale in (1, 100)}
    assert [key for key, own in metrics.items() if round(own["value"], 9) not in shown] == ["error_rate", "aurc"]


def test_ties_are_not_shown_as_an_order():
    truth, said = [0, 1, 2, 3] * 10, [1, 0, 3, 3] * 10
    results = {"a": said, "b": said, "a@new": said, "b@new": said}
    scorecard = reportgen.evaluate(results, truth={"test": truth, "new": truth})
    assert "lowest on 3 of the 4 classes (0.0%)" in lead(scorecard, "Classes")
    assert column(scorecard._report.leaderboard, "Recall of worst class")[0].aside == "3 classes tied"
    assert [cell.text for cell in column(blocks(scorecard, "Splits", Table)[0], "Rank on new")] == ["1", "1"]


def test_every_model_has_its_class_table_and_its_place_in_the_chart():
    truth = np.arange(2000) % 1000
    few = reportgen.evaluate({f"m{k}": np.where(truth % 9 == k, 0, truth) for k in range(4)}, truth=truth)
    assert [len(table.rows) for table in blocks(few, "Classes", Table)] == [1000] * 4
    many = reportgen.evaluate({f"m{k}": [0, 1, k % 3] for k in range(35)}, truth=[0, 1, 2])
    assert len(blocks(many, "Classes", Figure)[0].pictures[0].series) == 35


def test_wrong_answers_keep_their_spelling_and_missing_ones_are_counted_once():
    results = frame(
        label=["Oslo"] * 6, prediction=["New York", "New York", "new york", "", "", "Oslo"], correct=[0, 0, 0, 0, 1, 1]
    )
    scorecard = reportgen.evaluate({"m": results}, task="exact-match")
    counts, wrong = blocks(scorecard, "Answers", Table)
    assert [cell.text for cell in wrong.rows[0].cells[:2]] == ["New York", "3"]
    assert column(counts, "No answer")[0].text == "2"
    assert any("no answer for 2 items" in notice.text for notice in scorecard._report.findings)


def test_the_weakest_slice_is_a_sound_one_and_the_sentence_says_what_it_leaves_out():
    sites = {"good": [(1, 1)] * 20 + [(0, 0)] * 20, "weak": [(1, 1), (1, 0)] * 10 + [(0, 0)] * 20}
    sites |= {"empty": [(0, 1)] * 40, "lone": [(1, 0)] + [(0, 0)] * 39, "tiny": [(1, 0)] * 3}
    site, label, said = zip(*((name, *pair) for name, pairs in sites.items() for pair in pairs), strict=True)
    scorecard = reportgen.evaluate({"m": frame(site=site, label=label, prediction=said)}, slice="site", rank_by="f1")
    assert "site is weak (66.7% on 40 items). This ignores 2 worse slices" in lead(scorecard, "Slices (subgroups)")
    remarks = {cell.text: cell.aside for cell in column(blocks(scorecard, "Slices (subgroups)", Table)[0], "site")}
    assert (remarks["lone"], remarks["tiny"], remarks["weak"]) == ("only 1 item of class 1", "few items", "")
    assert remarks["empty"] == "no items of class 1"


def test_bins_keep_their_order_get_a_line_and_mark_the_best():
    ages = np.arange(200.0)
    scorecard = reportgen.evaluate(
        {"a": right_on(150, 200, age=ages), "b": right_on(100, 200, 100, age=ages)}, slice="age"
    )
    (table,), (figure,) = (
        blocks(scorecard, "Slices (subgroups)", Table),
        blocks(scorecard, "Slices (subgroups)", Figure),
    )
    assert [cell.text.split()[-1] for cell in column(table, "age")] == ["39", "79", "119", "159", "159", "gap"]
    assert [cell.strong for cell in column(table, "a")[:-1]] == [True, True, True, False, False]
    assert figure.pictures[0].series[0].style == "joined"


@pytest.mark.parametrize(
    ("stretch", "shift", "of_two", "of_a_label"),
    [
        (1, 0, "no significant", "no significant"),
        (1, 1, "30% higher", "overestimates"),
        (1, -1, "29% lower", "underestimates"),
        (3, 0, "overconfident", "overconfident"),
        (0.3, 0, "underconfident", "underconfident"),
    ],
)
def test_calibration_says_in_which_direction_it_errs(stretch, shift, of_two, of_a_label):
    rng = np.random.default_rng(0)
    odds = 2 * rng.normal(size=20_000)
    truth = (rng.random(20_000) < expit(odds)).astype(int)
    risks = expit(stretch * odds + shift)
    assert of_two in lead(reportgen.evaluate({"m": risks}, truth=truth), "Calibration")
    twice = reportgen.evaluate({"m": np.column_stack([risks] * 2)}, truth=np.column_stack([truth] * 2))
    assert of_a_label in lead(twice, "Calibration")


def test_a_threshold_near_one_keeps_its_digits():
    scores = [0.1, 0.9999991, 0.9999998, 0.9999999]
    scorecard = reportgen.evaluate({"m": frame(label=[0, 0, 1, 1], score=scores)}, threshold="max-f1")
    assert "At threshold 0.999999" in blocks(scorecard, "Thresholds", Text)[1].text
    assert "finds 2 of the 2 items of class 1, with 0" in blocks(scorecard, "Thresholds", Text)[1].text


def test_a_log_with_no_validation_is_not_asked_for_again(folder):
    Path("log.csv").write_text("epoch,loss\n1,0.9\n2,0.5\n")
    scorecard = reportgen.evaluate({"m": right_on(8, 10)}, history={"m": "log.csv"})
    assert "“No sign of overfitting” needs a log with both" in lead(scorecard, "Checks")


def risks_by_site(shift_in_south):
    """4,000 calibrated risks, half of them from each site. In the south, the log-odds are then shifted."""
    rng = np.random.default_rng(0)
    odds, site = rng.normal(size=4000), np.repeat(["north", "south"], 2000)
    label = (rng.random(4000) < expit(odds)).astype(int)
    return frame(label=label, score=expit(odds + shift_in_south * (site == "south")), site=site)


@pytest.mark.parametrize("shift", [0, 1])
def test_the_verdict_names_a_column_by_which_calibration_differs(shift):
    table = risks_by_site(shift)
    detail = reportgen.evaluate({"m": table}, slice="site", metrics=["roc_auc", "oe_ratio"])._report.verdict.detail
    label, score = (np.asarray(table[name])[2000:] for name in ("label", "score"))
    assert ("differs significantly by site" in detail) == bool(shift)
    assert (f"is {label.sum() / score.sum():.3f} where site is south" in detail) == bool(shift)


@pytest.mark.parametrize(("start", "expected"), [(0, -50), (50, 50)])
def test_two_ordered_slices_have_a_difference_in_one_direction(start, expected):
    scorecard = reportgen.evaluate({"m": right_on(150, 200, start, grade=np.repeat([1, 2], 100))}, slice="grade")
    (table,) = blocks(scorecard, "Slices (subgroups)", Table)
    difference = column(table, "m")[-1]
    assert "The last row is “2” minus “1”." in table.note
    assert difference.value == pytest.approx(expected) and difference.ends[0] < expected < difference.ends[1]


def test_the_summary_counts_the_significant_losses_that_it_does_not_list():
    scorecard = reportgen.evaluate({"old": right_on(400, 400), "new": right_on(200, 400)}, baseline="old")
    assert scorecard._report.pointers[-1] == "new is also significantly worse on 1 other class."


def test_values_that_are_printed_alike_are_both_bold():
    sizes = {"a": 29_999, "b": 30_000, "c": 29_000}
    scorecard = reportgen.evaluate({name: right_on(right, 40_000) for name, right in sizes.items()})
    cells = column(scorecard._report.leaderboard, "Accuracy")[:3]
    assert [(cell.text, cell.strong) for cell in cells] == [("75.00", True), ("75.00", True), ("72.50", False)]


def test_a_bound_near_its_target_shows_on_which_side_it_lies(examples):
    scorecard = reportgen.evaluate(config=examples / "diabetes/scorecard.toml")
    ratio = column(blocks(scorecard, "Calibration", Table)[0], "O:E")[0]
    assert round(ratio.ends[1], 2) == 1 < float(ratio.interval.split("–")[1])


def test_a_legend_has_lines_only_if_its_chart_has(digits, folder):
    digits.write("out.html")
    figures = re.findall(r'<p class="legend">(.*?)</p>\s*<figcaption>(.*?)<', Path("out.html").read_text(), re.DOTALL)
    has_lines = {caption[:11]: "stroke-dasharray" in legend for legend, caption in figures}
    assert (has_lines["Top-k accur"], has_lines["F1 by class"]) == (True, False)


def test_ties_that_affect_only_top_k_accuracy_are_noted_beside_it_and_not_in_the_opening(examples):
    def opening(scorecard):
        return " ".join(block.text for block in walk(scorecard._report.opening) if isinstance(block, Notice))

    whole, part = (reportgen.evaluate(examples / "digits/*.csv", sections=chosen) for chosen in ([], ["leaderboard"]))
    assert any("the same score" in text.text for text in blocks(whole, "Top-k", Text))
    assert "the same score" not in opening(whole) and "the same score" in opening(part)


@pytest.mark.parametrize(("on_train", "is_significant"), [(82, False), (99, True)])
def test_the_sentence_on_splits_says_if_its_difference_is_not_significant(on_train, is_significant):
    scorecard = reportgen.evaluate({"m": right_on(80, 100), "m@train": right_on(on_train, 100)})
    assert ("not significant" not in lead(scorecard, "Splits")) == is_significant


def calibration_figure(**tables):
    (figure,) = blocks(reportgen.evaluate(tables), "Calibration", Figure)
    chart = figure.pictures[0].charts[0]
    return figure.caption, chart, {s.model.whole: (s.x, s.y) for s in chart.series if s.style == "dots"}


def calibrated(items, highest=0.98):
    rng = np.random.default_rng(0)
    probability = rng.uniform(0.02, highest, items)
    return probability, 1 * (rng.random(items) < probability)


@pytest.mark.parametrize("items", [4_000, 30_000])
@pytest.mark.parametrize("margin", [0, 1e-9])
def test_probabilities_of_0_and_1_are_drawn_at_their_weighted_observed_rate(items, margin):
    probability, label = calibrated(items)
    weight, is_rounded = 1 + np.arange(items) % 3, np.arange(items) % 7 > 0
    rounded = np.where(is_rounded, probability.round().clip(margin, 1 - margin), probability)
    caption, _, dots = calibration_figure(
        rounded=frame(label=label, score=rounded, sample_weight=weight),
        exact=frame(label=label, score=probability, sample_weight=weight),
    )
    ends = is_rounded & (probability < 0.5), is_rounded & (probability > 0.5)
    rates = [100 * np.average(label[end], weights=weight[end]) for end in ends]
    assert dots == {"rounded": ([0, 100], pytest.approx(rates))}
    assert "dots for probabilities of 0% and 100%" in caption


@pytest.mark.parametrize(("certain", "is_drawn"), [(9, False), (10, True)])
def test_the_calibration_axes_reach_a_dot_of_ten_items(certain, is_drawn):
    probability, label = calibrated(4_000, highest=0.2)
    caption, chart, dots = calibration_figure(
        a=frame(label=label, score=np.where(np.arange(4_000) < certain, 1, probability)),
        b=frame(label=label, score=probability),
    )
    assert ("a" in dots, "dots" in caption, chart.x.high == 100) == (is_drawn,) * 3


@pytest.mark.parametrize("items", [4_000, 30_000])
def test_the_dots_of_one_model_keep_probabilities_of_0_and_1_apart_from_their_neighbours(items):
    probability, label = calibrated(items)
    levels = np.array([0, 0.03, 0.3, 0.5, 0.7, 0.97, 1])
    score = levels[(probability * 7).astype(int)]
    caption, _, dots = calibration_figure(m=frame(label=label, score=score))
    rates = [100 * label[score == level].mean() for level in levels]
    assert dots == {"m": (pytest.approx(100 * levels), pytest.approx(rates))} and caption.startswith("Smoothed")


def test_the_calibration_caption_describes_only_the_models_that_are_drawn():
    probability, label = calibrated(4_000)
    good = {
        name: frame(label=label, score=probability**power) for name, power in zip("abc", (1, 1.1, 0.9), strict=True)
    }
    caption, chart, dots = calibration_figure(**good, worst=frame(label=label, score=1 - probability.round(1)))
    assert chart.leaders == 3 and list(dots) == ["worst"] and "dots" not in caption


def test_the_calibration_caption_names_no_curve_if_none_is_drawn():
    probability, label = calibrated(400)
    caption, chart, dots = calibration_figure(m=frame(label=label, score=(2 * probability).round() / 2))
    assert caption.startswith("Observed rate for binned probabilities.") and dots["m"][0] == pytest.approx([0, 50, 100])
    assert not any(series.x for series in chart.series if series.style == "band")
