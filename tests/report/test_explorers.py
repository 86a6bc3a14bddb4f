import numpy as np
import polars as pl
import pytest
from browsing import click_at, drawn, rows, traces
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, f1_score, precision_score, recall_score


def shown(place):
    return np.array([[float(text.replace("−", "-") or 0) for text in row] for row in traces(place)[0]["text"]])


@pytest.fixture
def answers(examples, digits):
    """Each model's file with its predictions, best model first."""
    classes, found = digits.to_dict()["classes"], {}
    for model in digits.to_dict()["models"]:
        frame = pl.read_csv(examples / f"digits/{model['name']}.csv", infer_schema_length=None)
        predicted = np.array(classes)[frame.drop("id", "label").to_numpy().argmax(axis=1)]
        found[model["name"]] = frame.with_columns(predicted=predicted)
    return found


def test_the_matrix_shows_counts_shares_and_differences(visit, digits, answers):
    place, classes = drawn(visit(digits), "confusion"), digits.to_dict()["classes"]
    first, _, last = answers

    def expected(name, normalize=None):
        return confusion_matrix(answers[name]["label"], answers[name]["predicted"], labels=classes, normalize=normalize)

    assert shown(place) == pytest.approx(expected(first))
    place.get_by_label("Model").select_option(last)
    for button, normalize in (("% of true", "true"), ("% of predicted", "pred")):
        place.get_by_role("button", name=button).click()
        assert shown(place) == pytest.approx(100 * expected(last, normalize), abs=0.051)
    place.get_by_role("button", name="Counts").click()
    place.get_by_label("Minus").select_option(first)
    assert shown(place) == pytest.approx(expected(last) - expected(first))


def test_a_clicked_cell_lists_its_items_and_who_got_them_right(visit, digits, answers):
    page = visit(digits)
    place, (name, frame) = drawn(page, "confusion"), next(iter(answers.items()))
    click_at(page, place.locator(".plot"), 3, 3)
    expect(place.locator(".items h3")).to_contain_text("three → three")
    cell = frame.filter((pl.col("label") == "three") & (pl.col("predicted") == "three"))
    listed = rows(place.locator(".items"))
    assert [row[0] for row in listed] == cell["id"].cast(str).head(20).to_list()
    assert [float(row[1][:-1]) for row in listed] == pytest.approx((100 * cell[:20, 5]).to_list(), abs=0.06)
    expect(place.locator(".items .note")).to_contain_text(f"20 of {len(cell)}")
    last_name, last = list(answers.items())[-1]
    right = last.join(cell.head(20).select("id"), on="id").filter(pl.col("predicted") == "three")
    assert place.get_by_role("img", name=f"{last_name}: right").count() == len(right)
    assert place.get_by_role("img", name=f"{name}: right").count() == 20


def test_the_arrow_keys_choose_a_cell(visit, digits):
    place = drawn(visit(digits), "confusion")
    for key in ["ArrowUp"] * 10 + ["ArrowLeft"] * 10 + ["ArrowDown"]:
        place.locator(".plot").press(key)
    expect(place.locator(".items h3")).to_contain_text("one → zero")


def test_a_level_of_the_hierarchy_merges_the_classes(visit, digits):
    place = drawn(visit(digits), "confusion")
    place.get_by_label("Level").select_option("Level 1")
    top = digits.to_dict()["models"][0]["hierarchy"]["accuracy_by_level"][0]["value"]
    assert len(shown(place)) < 10 and shown(place).trace() / shown(place).sum() == pytest.approx(top)


def test_many_classes_open_on_the_most_confused_and_widen_to_all(visit, crowd):
    page = visit(crowd)
    place = drawn(page, "confusion")
    mistakes = [cell for cell in crowd.to_dict()["models"][0]["confusion"] if cell[0] != cell[1]]
    window = shown(place)
    assert len(window) <= 20 and (window - np.diag(window.diagonal())).max() == max(count for *_, count in mistakes)
    place.get_by_role("button", name="Whole matrix").click()
    hovers = [text for row in traces(place)[0]["hovertext"] for text in row]
    assert len(hovers) == 50 * 50
    assert sum(int(text.split("<b>")[1].split("</b>")[0]) for text in hovers) == sum(count for *_, count in mistakes)
    click_at(page, place.locator(".plot"), 5, 5)
    expect(place.locator(".live figcaption")).to_contain_text("6 of 300 classes")


def test_searching_and_the_ranked_list_jump_to_a_class(visit, crowd):
    place = drawn(visit(crowd), "confusion")
    place.get_by_label("Find a class").fill("kind 217")
    expect(place.locator(".ytick").first).to_have_text("kind 217")
    pick = place.locator(".pick").first
    true, said = (int(name.split()[1]) for name in pick.inner_text().split(" → "))
    pick.press("Enter")
    count = next(cell[2] for cell in crowd.to_dict()["models"][0]["confusion"] if cell[:2] == [true, said])
    assert 217 in (true, said)
    expect(pick).to_be_focused()
    expect(place.locator(".items h3")).to_contain_text(f"kind {true} → kind {said}: {count} item")


def checked_rows(place, scores_of):
    """Every row of the explorer's table, each checked against scikit-learn at the threshold that it shows."""
    found = {}
    for name, threshold, *cells in rows(place.locator(".live")):
        truth, scores = scores_of(name)
        flagged = scores > float(threshold)
        passed, alarms, missed, caught = confusion_matrix(truth, flagged).ravel()
        assert [int(cell) for cell in cells[:4]] == [caught, missed, alarms, passed]
        for cell, metric in zip(cells[4:], (precision_score, recall_score, f1_score), strict=True):
            assert cell == "–" or float(cell) == pytest.approx(100 * metric(truth, flagged, zero_division=0), abs=0.051)
        found[name] = float(threshold), caught, missed, alarms
    assert len(found) == 3
    return found


@pytest.fixture
def cancer_scores(examples):
    def scores_of(name):
        frame = pl.read_csv(examples / f"cancer/{name}.csv", infer_schema_length=None)
        return (frame["label"] == "malignant").to_numpy(), frame["prob_malignant"].to_numpy()

    return scores_of


def test_the_slider_and_a_click_move_the_operating_point_on_every_chart(visit, cancer, cancer_scores):
    page = visit(cancer)
    place, name = drawn(page, "thresholds"), cancer.to_dict()["models"][0]["name"]
    assert checked_rows(place, cancer_scores)[name][0] == 0.5
    place.get_by_role("slider").fill("60")
    threshold, caught, missed, _ = checked_rows(place, cancer_scores)[name]
    assert threshold != 0.5
    for chart, role, axis in ((0, "pr", "x"), (1, "recall", "y"), (2, "roc", "y")):
        (point,) = (
            t for t in traces(place, chart) if t["meta"] == {"model": 0, "role": role} and t["mode"] == "markers"
        )
        assert point[axis] == pytest.approx([caught / (caught + missed)])
    truth, scores = cancer_scores(name)
    click_at(page, place.locator(".plot").nth(1), 0.8, (scores[truth] > 0.8).mean())
    expect(place.locator(".live tbody td").first).not_to_have_text(str(threshold))
    assert checked_rows(place, cancer_scores)[name][0] == pytest.approx(0.8, abs=0.06)


def test_a_cost_or_a_target_finds_the_threshold(visit, cancer, cancer_scores):
    place = drawn(visit(cancer), "thresholds")
    place.get_by_label("Find").select_option("the least cost")
    place.get_by_role("spinbutton").fill("20")
    for name, (_, _, missed, alarms) in checked_rows(place, cancer_scores).items():
        truth, scores = cancer_scores(name)
        costs = [20 * (truth & (scores < cut)).sum() + (~truth & (scores >= cut)).sum() for cut in scores]
        assert 20 * missed + alarms == min(costs)
    place.get_by_label("Find").select_option("a recall")
    assert all(
        caught >= 0.9 * (caught + missed) for _, caught, missed, _ in checked_rows(place, cancer_scores).values()
    )
    place.get_by_label("Find").select_option("a precision")
    place.get_by_role("spinbutton").fill("101")
    expect(place.get_by_role("spinbutton")).to_have_attribute("aria-invalid", "true")


def test_any_class_can_be_the_positive_one(visit, digits, answers):
    place = drawn(visit(digits), "thresholds")
    place.get_by_label("Positive class").select_option("four")
    place.get_by_label("Find").select_option("the best F1")
    checked_rows(place, lambda name: ((answers[name]["label"] == "four").to_numpy(), answers[name][:, 6].to_numpy()))
