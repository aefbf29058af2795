from pathlib import Path

from streamlit.testing.v1 import AppTest

PAGE = Path(__file__).parents[2] / "pages" / "4_Graphs.py"


def table_after(preset):
    app = AppTest.from_file(PAGE, default_timeout=120).run().selectbox(key="_preset").select(preset).run()
    assert not app.exception
    return app.table[0].value


def test_only_the_affinity_method_finds_both_the_crowd_and_the_clique():
    scores = table_after("A tight group that flow misses")["F"].astype(float)
    assert scores["Affinity method"] > 0.95 and scores["Densest subgraph (flow)"] < 0.6


def test_pure_noise_has_a_densest_subgraph_but_no_community():
    groups = table_after("Pure noise")["Groups"]
    assert groups[["Sparse cuts", "Densest subgraph (flow)", "Affinity method"]].tolist() == ["1", "1", "0"]
