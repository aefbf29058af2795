import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines
from hyperclust.ui import sharing


def test_those_who_ask_at_once_share_one_computation_and_a_failure_is_not_kept():
    calls = []

    def compute():
        calls.append(time.sleep(0.02))
        return 7

    with pytest.raises(ZeroDivisionError):
        sharing.shared("a shelf", "key", lambda: 1 / 0)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: sharing.shared("a shelf", "key", compute), range(8))) == {7}
    assert len(calls) == 1


def test_a_generated_scene_is_fitted_once_and_an_upload_for_each_visitor(visit, monkeypatch):
    fits, fit = [], AffinityClustering.fit
    monkeypatch.setattr(AffinityClustering, "fit", lambda self, X: fits.append(len(X)) or fit(self, X))
    assert visit("Lines?seed=4711").facts == visit("Lines?seed=4711").facts and fits == [150]
    table = "\n".join(["x,y", *(f"{x},{y}" for x, y in make_lines().points[:90])]).encode()
    held = sum(map(len, sharing._shelves.values()))
    for _ in range(2):
        visit("Lines?source=upload").upload({"mine.csv": table})
    assert fits == [150, 90, 90] and sum(map(len, sharing._shelves.values())) == held
