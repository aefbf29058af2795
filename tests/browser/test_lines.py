import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import driver
from hyperclust.datasets.points import make_lines


def script_labels(visitor, folder):
    script = visitor.download("Script", folder)
    printed = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=True)
    return [int(label) for label in printed.stdout.split()[1:]]


def frame_shown(visitor):
    return int(visitor.chart("player").evaluate("chart => chart._fullLayout.sliders[0].active"))


def press(visitor, label):
    visitor.chart("player").locator(".updatemenu-button", has_text=label).click()
    visitor.page.wait_for_timeout(300)


def drag(visitor, start, end):
    mouse = visitor.page.mouse
    mouse.move(*visitor.point_on_screen("main", *start))
    mouse.down()
    mouse.move(*visitor.point_on_screen("main", *end), steps=8)
    mouse.up()
    visitor.settle()


def test_sliders_leave_auto_and_a_share_link_restores_the_scene_on_a_new_server(visit, tmp_path):
    lines = visit("Lines?seed=4")
    assert lines.fact("Clusters") == "3"
    assert "auto: σ_d = 0.0" in lines.text()
    lines.slider("σ_d").press("ArrowRight")
    lines.settle().slider("ε").press("ArrowLeft")
    assert "auto:" not in lines.settle().text()
    assert "sigma=0.0" in lines.page.url

    link = lines.share_link()
    assert all(part in link for part in ("seed=4", "count=3", "noise=0.01", "epsilon=1%2F", "refine=true"))
    result = lines.download("Result", tmp_path).read_text()
    assert script_labels(lines, tmp_path) == pd.read_csv(tmp_path / "clusters.csv")["cluster"].tolist()
    with driver.serve() as address:
        assert visit(link, address).download("Result", tmp_path).read_text() == result

    lines.page.locator(".st-key-_auto_sigma button").click()
    assert "auto: σ_d" in lines.settle().text()


def test_the_player_steps_plays_pauses_and_starts_where_one_clicks(visit):
    lines = visit("Lines").preset("A poor start")
    assert "prior=poor" in lines.page.url
    for label, expected in [("Step", 1), ("Step", 2), ("Step", 3), ("Back", 2)]:
        press(lines, label)
        assert frame_shown(lines) == expected
    press(lines, "Play")
    lines.page.wait_for_function(
        "document.querySelector('.js-plotly-plot')._fullLayout.sliders[0].active > 4"
    )
    press(lines, "Pause")
    paused = frame_shown(lines)
    lines.page.wait_for_timeout(400)
    assert frame_shown(lines) == paused
    assert int(lines.fact("Added")) > 0

    points = make_lines().points
    loneliest = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].argmax()
    place = lines.point_on_screen("player", *points[loneliest])
    lines.page.mouse.move(*place)
    lines.page.locator(".hovertext").wait_for()
    lines.page.mouse.click(*place)
    lines.page.wait_for_url(lambda url: f"start={loneliest}" in url)
    lines.settle()

    lines.page.get_by_role("radio", name="game").click()
    assert lines.settle().fact("Added") == "0"
    assert int(lines.fact("Dropped")) > 100


def test_a_drawn_stroke_becomes_a_cluster_and_a_sprinkle_does_not(visit):
    lines = visit("Lines?source=draw&outliers=0")
    assert lines.fact("Clusters") == "2"
    drag(lines, (-0.9, -0.3), (0.9, -0.3))
    assert lines.fact("Clusters") == "3"
    lines.page.get_by_role("radio", name="outliers").click()
    drag(lines.settle(), (-0.9, 0.8), (-0.5, 0.5))
    assert lines.fact("Clusters") == "3"
    assert int(lines.fact("Ungrouped")) >= 20
    assert visit(lines.share_link()).fact("Ungrouped") == lines.fact("Ungrouped")


def test_an_upload_is_clustered_exported_and_seen_by_nobody_else(visit, tmp_path):
    scene = make_lines(4, 40, 50, 0.005, seed=2)
    table = pd.DataFrame({"name": "=1+1", "<b>east</b>": scene.points[:, 0], "north": scene.points[:, 1]})
    table.loc[3, "north"] = None
    path = tmp_path / "it's mine.csv"
    table.to_csv(path, sep=";", decimal=",", index=False)

    lines = visit("Lines?source=upload").upload(path)
    assert lines.fact("Clusters") == "4"
    assert "1 row has a missing coordinate" in lines.text()
    assert lines.chart("main").locator(".xtitle").text_content() == "<b>east</b>"
    result = pd.read_csv(lines.download("Result", tmp_path))
    assert (len(result), result["cluster"][3], result["name"][0]) == (len(table), -1, "'=1+1")
    assert script_labels(lines, tmp_path) == result["cluster"].tolist()
    assert "There are no points yet" in visit("Lines?source=upload").text()

    saved = lines.download("Figure", tmp_path)
    offline = lines.page.context.browser.new_page(offline=True)
    offline.set_content(saved.read_text(encoding="utf-8"))
    assert offline.locator(".scatterlayer .point").count() == len(table) - 1
    offline.close()


def test_the_star_gives_its_five_lines(visit, data_dir):
    lines = visit("Lines?source=upload").upload(data_dir / "points" / "star5_s00075_o50.csv")
    assert lines.fact("Clusters") == "5"
    assert float(lines.fact("F against the truth")) > 0.88


@pytest.mark.parametrize("path", ["", "Lines?view=Convergence"])
def test_a_phone_needs_no_sideways_scrolling(visit, path):
    phone = visit(path, width=390, theme="dark")
    assert phone.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    assert phone.page.locator(".js-plotly-plot").bounding_box()["width"] > 340


def test_the_home_page_leads_in_and_settings_stay_on_their_own_page(visit):
    visitor = visit("?outliers=400")
    visitor.page.get_by_role("button", name="Explore it").click()
    visitor.page.get_by_role("tab", name="Maxima").wait_for()
    assert "outliers=60" in visitor.settle().share_link()

    visitor.preset("Cores only").page.get_by_role("link", name="Faces").click()
    visitor.page.get_by_role("heading", name="Faces").wait_for()
    link = visitor.settle().share_link()
    assert all(part in link for part in ("Faces?", "sigma=auto", "epsilon=auto", "refine=true"))
    assert visitor.page.get_by_test_id("stAlert").filter(has_text="The link").count() == 0
