from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from hyperclust import AffinityClustering
from hyperclust.datasets.points import make_lines
from hyperclust.ui.lines.inputs import PRESETS

PAGE = Path(__file__).parents[2] / "pages" / "1_Lines.py"


def lines(**query):
    app = AppTest.from_file(PAGE, default_timeout=120)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def fact(app, label):
    return next(metric.value for metric in app.metric if metric.label == label)


@pytest.mark.parametrize(
    ("preset", "clusters"),
    [("Mostly outliers", 3), ("Pure noise", 0), ("Cores only", 3), ("Circles", 3), ("Planes", 3)],
)
def test_a_preset_makes_its_point(preset, clusters):
    app = lines(seed="9")
    app.selectbox(key="_preset").select(preset).run()
    assert fact(app, "Clusters") == str(clusters)
    assert PRESETS[preset].point in [caption.value for caption in app.caption]


def test_a_preset_leaves_the_tab_that_the_last_one_opened():
    app = lines().selectbox(key="_preset").select("A poor start").run()
    assert int(fact(app, "Added")) > 0
    app.selectbox(key="_preset").select("Cores only").run()
    assert fact(app, "Clusters") == "3"
    assert not any("refinement added" in caption.value for caption in app.caption)
    assert any(
        "refinement added" in caption.value
        for caption in app.toggle(key="refine").set_value(True).run().caption
    )


def test_on_auto_the_baselines_get_the_tolerance_of_the_papers_method():
    plain = AffinityClustering("line", refine=False).fit(make_lines().points)
    _, *others = (caption.value for caption in lines(view="Comparison").caption if " ms " in caption.value)
    assert [caption.split("σ_d ")[1] for caption in others] == [f"{plain.sigma_:.2g}"] * 3


def test_the_failure_preset_fails():
    app = lines().selectbox(key="_preset").select("Failure: drowned lines").run()
    assert float(fact(app, "F against the truth")) < 0.4


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"sigma": "-1"}, "σ\\_d above 0"),
        ({"sigma": "nan"}, "σ\\_d above 0"),
        ({"epsilon": "1/0"}, "to 1)"),
        ({"epsilon": "1/400"}, "infeasible"),
        ({"epsilon": "1e-320"}, "ε"),
        ({"outliers": "1000000000"}, "from 0 to 1000"),
        ({"shape": "spirals"}, "one of lines, circles, planes"),
        ({"count": "0", "outliers": "0"}, "0 sample"),
        ({"source": "draw", "strokes": "L1_nan"}, "not a stroke"),
        ({"view": "Convergence", "start": "999"}, "from 0 to 149"),
    ],
)
def test_a_bad_link_gets_a_message(query, cause):
    app = lines(**query)
    assert any(cause in message.value for message in [*app.warning, *app.error])


@pytest.mark.parametrize("view", ["Convergence", "Maxima", "Comparison"])
@pytest.mark.parametrize("scene", [{"count": "0"}, {"sigma": "1e-30"}, {"epsilon": "1"}], ids=str)
def test_every_view_draws_at_the_extremes(view, scene):
    assert lines(view=view, points="12", outliers="20", **scene).get("plotly_chart")


def test_a_visitors_cache_is_bounded():
    app = lines()
    for seed in range(1, 6):
        app.number_input(key="seed").set_value(seed).run()
    assert len(app.session_state["_remembered"]["fit"]) == 3
