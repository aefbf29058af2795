from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

PAGE = Path(__file__).parents[2] / "pages" / "5_Photos.py"


def photos(**query):
    app = AppTest.from_file(PAGE, default_timeout=120)
    app.query_params.update(query)
    assert not app.run().exception
    return app


@pytest.mark.parametrize(
    ("preset", "label", "count"),
    [
        ("Three walls", "Planes", 3),
        ("Moving boxes", "Motions", 3),
        ("Mostly mismatches", "Planes", 3),
        ("Pure noise", "Planes", 0),
    ],
)
def test_a_preset_makes_its_point(preset, label, count):
    app = photos(find="planes", views="generate").selectbox(key="_preset").select(preset).run()
    assert {metric.label: metric.value for metric in app.metric}[label] == str(count)


def test_too_few_matches_give_a_message():
    app = photos(find="motions", views="generate", count="0", outliers="0")
    assert "only 0 matches" in app.error[0].value


@pytest.mark.parametrize("view", ["Convergence", "Maxima"])
@pytest.mark.parametrize(
    "query", [{"photo": "gravel"}, {"find": "motions", "views": "generate", "points": "20"}]
)
def test_the_inner_views_draw(view, query):
    app = photos(view=view, **query)
    assert not app.error and {"Steps", "Starts"} & {metric.label for metric in app.metric}
