import pytest

DRAWN = "chart => JSON.stringify([chart.data.map(trace => trace.marker?.size)])"


def move(visitor, label, key, presses):
    for _ in range(presses):
        visitor.slider(label).press(key)
        visitor.settle()
    return visitor.page.locator(".st-key-move").inner_text()


@pytest.mark.parametrize(
    ("page", "towards"), [("Lines", "ArrowLeft"), ("Faces", "ArrowLeft"), ("Matching", "ArrowRight")]
)
def test_sigma_changes_the_labels_and_epsilon_the_picture(visit, page, towards):
    visitor = visit(page)
    sizes = visitor.chart("main").evaluate(DRAWN)
    assert "ε 1/" in move(visitor, "ε", towards, 2)
    assert visitor.chart("main").evaluate(DRAWN) != sizes

    visitor = visit(page)
    visitor.slider("σ_d").press("Home")
    line = visitor.settle().page.locator(".st-key-move").inner_text()
    assert " left" in line and "σ_d" in line.partition(":")[2]
    assert visitor.fact("Pairs" if page == "Matching" else "Clusters") == "0"
