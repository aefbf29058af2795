"""How close a clustering is to the truth. Everywhere, the label -1 means "in no cluster"."""

import numpy as np
import scipy  # Its parts load on first use, which spares a short command their time.
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices, Mask
from hyperclust.errors import InputError


def f_measure(truth: ArrayLike, labels: ArrayLike) -> float:
    """The highest total F-measure of found clusters paired with true ones, over the larger count.

    A missed cluster and a spurious one both cost. Finding nothing where there is nothing scores 1.

    >>> f_measure([0, 0, 1, 1, -1], [7, 7, -1, -1, -1])
    0.5
    """
    scores = _pair_scores(*_codes(truth, labels))
    if not scores.size:
        return float(max(scores.shape) == 0)
    return float(
        scores[scipy.optimize.linear_sum_assignment(scores, maximize=True)].sum() / max(scores.shape)
    )


def misclassification(truth: ArrayLike, labels: ArrayLike) -> float:
    """The share of points labelled wrongly under the best pairing. Outliers pair only with outliers."""
    table = _contingency(*_codes(truth, labels))
    shared = table[1:, 1:]
    right = table[0, 0] + shared[scipy.optimize.linear_sum_assignment(shared, maximize=True)].sum()
    return float((table.sum() - right) / max(table.sum(), 1))


def aligned_labels(truth: ArrayLike, labels: ArrayLike) -> Indices:
    """`labels` renumbered to agree with the true clusters, which count from 0 in sorted order.

    The pairing is that of `f_measure`. A cluster with no partner gets a number after the true ones.
    """
    true_codes, codes = _codes(truth, labels)
    scores = _pair_scores(true_codes, codes)
    rows, columns = scipy.optimize.linear_sum_assignment(scores, maximize=True)
    paired: Mask = scores[rows, columns] > 0
    names = np.full(scores.shape[1], -1)
    names[columns[paired]] = rows[paired]
    names[names < 0] = len(scores) + np.arange(len(names) - paired.sum())
    return np.append(-1, names)[codes]


def _codes(truth: ArrayLike, labels: ArrayLike) -> tuple[Indices, Indices]:
    """Both labellings with outliers as 0 and clusters numbered from 1."""
    first, second = np.asarray(truth), np.asarray(labels)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(
            f"Expected two label lists of one length, got shapes {first.shape} and {second.shape}."
        )
    return _numbered(first), _numbered(second)


def _numbered(labels: np.ndarray) -> Indices:
    grouped = labels != -1
    codes = np.zeros(len(labels), np.int64)
    codes[grouped] = 1 + np.unique(labels[grouped], return_inverse=True)[1]
    return codes


def _contingency(true_codes: Indices, codes: Indices) -> Indices:
    rows, columns = true_codes.max(initial=0) + 1, codes.max(initial=0) + 1
    return np.bincount(true_codes * columns + codes, minlength=rows * columns).reshape(rows, columns)


def _pair_scores(true_codes: Indices, codes: Indices) -> Floats:
    """The F-measure of each true cluster (row) against each found one (column)."""
    table = _contingency(true_codes, codes)
    return 2 * table[1:, 1:] / (table.sum(axis=1)[1:, None] + table.sum(axis=0)[1:])
