import io
import json

import numpy as np
import pandas as pd

from hyperclust.clustering.result import Cluster
from hyperclust.io.writing import to_csv, to_json


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame({"=a": ["=1+1", "@b", "-2.5", "-x", " +c", None], "n": [-1, 2, 3, 4, 5, 6]})
    assert to_csv(table) == "'=a,n\n'=1+1,-1\n'@b,2\n-2.5,3\n'-x,4\n' +c,5\n,6\n"


def test_a_long_table_reads_back_as_a_short_one_does():
    names = ["=1+1", 'a "b", c', "two\nlines", None]
    table = pd.DataFrame(
        {"=a": names, "x": [0.1 + 0.2, np.nan, -1e-300, 2.0], "n": pd.array([1, None, 3, 4])}
    )
    short, long = (pd.read_csv(io.StringIO(to_csv(pd.concat([table] * n)))) for n in (1, 6_000))
    assert len(long) == 24_000 and to_csv(pd.concat([table] * 6_000)).startswith(to_csv(table))
    pd.testing.assert_frame_equal(long.head(4), short, check_exact=True)


def test_json_is_strict():
    cluster = json.loads(to_json(Cluster(np.arange(2), weights=np.array([0.5, np.nan]), score=np.inf)))
    assert (cluster["members"], cluster["weights"], cluster["score"]) == ([0, 1], [0.5, None], None)
