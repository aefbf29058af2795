from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperclust.errors import InputError
from hyperclust.metrics import aligned_labels, f_measure, misclassification


@pytest.mark.parametrize("seed", range(20))
def test_scores_match_a_search_over_all_pairings(seed):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(-1, 3, 40), rng.integers(-1, rng.integers(1, 5), 40)
    size = max(truth.max(), labels.max()) + 1
    pairings = [
        [(truth == a, labels == b) for a, b in enumerate(order)] for order in permutations(range(size))
    ]
    total = max(sum(2 * (t & f).sum() / max(1, t.sum() + f.sum()) for t, f in pairs) for pairs in pairings)
    right = (
        max(sum((t & f).sum() for t, f in pairs) for pairs in pairings)
        + (np.maximum(truth, labels) < 0).sum()
    )
    assert f_measure(truth, labels) == pytest.approx(total / size)
    assert misclassification(truth, labels) == pytest.approx(1 - right / 40)


def test_missed_and_spurious_clusters_both_cost():
    truth = [0, 0, 1, 1, -1, -1]
    assert f_measure(truth, [5, 5, 2, 2, -1, -1]) == 1
    assert f_measure(truth, [5, 5, -1, -1, -1, -1]) == 1 / 2
    assert f_measure(truth, [5, 5, 2, 2, 0, 0]) == pytest.approx(2 / 3)
    assert f_measure(truth, [-1] * 6) == f_measure([-1] * 6, truth) == 0
    assert f_measure([-1, -1], [-1, -1]) == 1


def test_outliers_pair_only_with_outliers():
    assert misclassification([0, 0, -1, -1], [-1, -1, 0, 0]) == 1


def test_aligned_labels_follow_the_truth_and_number_extras_after_it():
    assert aligned_labels([0, 0, 1, 1, -1, -1], [9, 9, 4, -1, 2, 2]).tolist() == [0, 0, 1, -1, 2, 2]


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="one length"):
        f_measure([0, 1], [0])


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 4)), min_size=1), st.permutations(range(5)))
def test_scores_are_symmetric_and_blind_to_the_clusters_numbers(rows, numbers):
    truth, labels = np.transpose(rows)
    renumbered = np.array([*numbers, -1])[labels]
    for score, perfect in ((f_measure, 1), (misclassification, 0)):
        value = score(truth, labels)
        assert 0 <= value <= 1 and score(labels, renumbered) == perfect
        others = score(labels, truth), score(truth, renumbered), score(truth, aligned_labels(truth, labels))
        assert others == pytest.approx([value] * 3)
