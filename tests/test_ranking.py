"""Long columns are sorted and scored in pieces. These tests are long enough to have several."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics as sk

from reportgen.core import arrays
from reportgen.core.arrays import PIECE, largest_where
from reportgen.core.ranking import column as column_ranking
from reportgen.core.ranking import rank_scores
from reportgen.core.scores import InMemory, Scores
from reportgen.core.sorting import order_of
from reportgen.core.weighting import Weighting, summable
from reportgen.core.workers import Workers

ITEMS = 5 * PIECE
COLUMNS = {
    "distinct": expit,
    "float32": lambda x: expit(x).astype(np.float32),
    "ties longer than a piece": np.sign,
    "different only in the last bits": lambda x: 0.5 + 2.0**-53 * (100 * x).round(),
    "signed zeros and negatives": lambda x: (x / 2).round(1),
    "no positive in a piece": lambda x: x,
    "infinite": lambda x: np.where(np.abs(x) > 1, x * np.inf, x),
}


def drawn(kind):
    rng = np.random.default_rng(0)
    truth = rng.random(ITEMS) < 0.4
    margin = rng.normal(size=ITEMS) + truth - 0.5
    return truth & (np.abs(margin) > 1) if kind == "no positive in a piece" else truth, COLUMNS[kind](margin)


@pytest.fixture(params=["kept", "computed again"])
def storage(request, monkeypatch):
    monkeypatch.setattr(column_ranking, "KEPT_ITEMS", ITEMS if request.param == "kept" else 0)


def ranked(truth, score, weights=None):
    scores = Scores(InMemory(score[:, None]), "raw")
    return rank_scores(scores, truth[:, None], Weighting(len(truth), weights), Workers(), 300, np.array([0.5]))


@pytest.mark.parametrize("kind", COLUMNS)
def test_the_order_is_that_of_a_sort(kind):
    _, score = drawn(kind)
    order = order_of(score)
    assert np.array_equal(score[order], np.sort(score)) and np.array_equal(np.sort(order), np.arange(ITEMS))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("kind", COLUMNS)
def test_areas_and_cuts_match_scikit_learn_and_a_recount(kind, is_weighted, storage):
    truth, score = drawn(kind)
    weights = summable(np.random.default_rng(1).integers(4, size=ITEMS) / 3) if is_weighted else None
    ranking, finite = ranked(truth, score, weights), score.clip(-99, 99)
    (column,), (cuts,) = ranking.columns, ranking.cuts()
    assert column.roc_auc == pytest.approx(sk.roc_auc_score(truth, finite, sample_weight=weights), abs=1e-12)
    expected = sk.average_precision_score(truth, finite, sample_weight=weights)
    assert column.average_precision == pytest.approx(expected, abs=1e-12)
    mass, is_flagged = np.ones(ITEMS) if weights is None else weights, score > 0.5
    tp, fp, below, above = (array[0] for array in cuts)
    assert (tp, fp) == pytest.approx((mass[is_flagged & truth].sum(), mass[is_flagged & ~truth].sum()))
    assert (below, above) == (score[~is_flagged].max(), score[is_flagged].min())


@pytest.mark.parametrize("kind", COLUMNS)
def test_the_influences_on_roc_auc_are_delong_s(kind, storage):
    truth, score = drawn(kind)
    ranks, expected = stats.rankdata(score), np.empty(ITEMS)
    for side, sign in ((truth, 1), (~truth, -1)):
        size = side.sum()
        outscored = (ranks[side] - stats.rankdata(score[side])) / (ITEMS - size)
        expected[side] = sign * (outscored - outscored.mean()) / np.sqrt(size * (size - 1))
    ranking = ranked(truth, score)
    np.testing.assert_allclose(ranking.influence("roc_auc"), expected, rtol=1e-6, atol=1e-15)
    assert ranking.variance("roc_auc") == pytest.approx((expected**2).sum(), rel=1e-6)
    # Negated scores have the opposite influences.
    gap = ranking.influence_minus(ranked(truth, -score), "roc_auc")
    np.testing.assert_allclose(gap, 2 * expected, rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize("kind", ["distinct", "no positive in a piece"])
def test_the_influences_on_average_precision_are_its_slopes_in_the_weights(kind, storage):
    truth, score = drawn(kind)
    ranking, direction = ranked(truth, score), np.sin(9 * score) + truth * score
    more, less = (sk.average_precision_score(truth, score, sample_weight=1 + by * direction) for by in (1e-4, -1e-4))
    influence = ranking.influence("average_precision").astype(float)
    assert influence @ direction == pytest.approx((more - less) / 2e-4, rel=1e-5)
    assert ranking.variance("average_precision") == pytest.approx((influence**2).sum(), rel=1e-6)


def test_the_largest_flagged_values_are_found_across_pieces(monkeypatch):
    monkeypatch.setattr(arrays, "PIECE", PIECE // 8)
    rng = np.random.default_rng(0)
    values, flags = rng.random(ITEMS), rng.random(ITEMS) < 0.1
    expected = np.flatnonzero(flags)[np.argsort(-values[flags])]
    assert np.array_equal(largest_where(flags, values.take, 1000), expected[:1000])
    assert np.array_equal(largest_where(flags, values.take, len(values)), expected)
