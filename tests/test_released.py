"""What a release has put in users' hands keeps working: its share links, and the scripts that it exported."""

from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.driver import run_script

ROOT = Path(__file__).parents[1]
_FIT = "sigma=auto&epsilon=auto&refine=true"
_PLANTED = "graph=Planted+communities&count=1&size=20&inside=0.4&between=0.03&outliers=8&clique=8&seed=0"
_MATCHED = "data=built-in&shape=cat&points=12&noise=0.01&occlusion=0.0&clutter=2&seed=1"
# Between them these hold every key of 0.1.0's presets, on small scenes.
LINKS = [
    f"Lines?shape=circles&source=generate&count=1&points=30&noise=0.01&outliers=10&seed=0&{_FIT}&view=Result",
    "Lines?shape=lines&sigma=0.04&epsilon=1%2F25&view=Convergence&dynamics=exchange&prior=poor&start=",
    "Lines?source=draw&pen=stroke&strokes=L-800_-700_-50_800+L50_800_800_-700&refine=false&view=Maxima",
    "Lines?points=12&outliers=10&view=Comparison&told=true",
    f"Faces?{_FIT}&dimension=3&source=generate&people=2&images=10&outliers=2&angle=45&noise=0.0&shadows=false"
    "&seed=0&view=Quadruple&image1=&image2=&image3=&image4=7",
    f"Matching?{_MATCHED}&map=sliders&rotation=30&scale=1.2&stretch=1.2&shear=0.3&mirror=true&{_FIT}",
    f"Matching?{_MATCHED}&map=random&sigma=0.004&view=Comparison",
    "Graphs?view=Sparse+cuts&graph=Karate+club&weights=true&conductance=0.35&step=all",
    "Graphs?view=Flow&graph=Krackhardt%27s+kite&weights=true&lambda=auto",
    f"Graphs?view=All+methods&{_PLANTED}&epsilon=auto&conductance=auto&groups=1",
    "Graphs?view=Dense+submatrix&matrix=Words&sentences=red+fox%0Ared+owl&common=false&blocks=3&binary=false",
    "Photos?find=circles&source=example&photo=coins&edges=500&blur=1.2&sigma=auto&epsilon=auto&shortest=40",
    f"Photos?find=planes&views=example&pair=screen&ratio=0.85&{_FIT}&links=false&view=Result",
    "Photos?find=motions&views=generate&count=1&points=30&noise=0.5&outliers=10&seed=0",
    "Sensitivity?task=lines&lines_across=%CF%83_d&lines_sigma_from=0.005&lines_sigma_to=0.14&lines_sigma_steps=2"
    "&lines_against=nothing&trials=1&first_seed=0&refined=false&affinity=true&game=false&averaging=true&tell=true"
    "&lines_epsilon=&lines_noise=0.01&lines_outliers=20&lines_count=3&lines_points=10&measure=F&below=Strip",
]
IMPORTED = {
    "hyperclust": "AffinityClustering densest_subgraph match_points sparse_cut_clustering sweep",
    "hyperclust.affinities.hypergraph": "as_adjacency as_hypergraph",
    "hyperclust.clustering.outlines": "find_outlines",
    "hyperclust.datasets.faces": "make_faces",
    "hyperclust.datasets.graphs": "classic_graph document_terms make_communities",
    "hyperclust.datasets.photos": "example_pair example_photo",
    "hyperclust.datasets.points": "make_circles make_lines make_planes",
    "hyperclust.datasets.shapes": "affine_map make_matching",
    "hyperclust.datasets.strokes": "make_drawing",
    "hyperclust.datasets.views": "make_motions make_walls",
    "hyperclust.graphs": "dense_submatrices densest_subgraphs",
    "hyperclust.io.columns": "read_points",
    "hyperclust.io.edges": "edge_points",
    "hyperclust.io.features": "find_features match_features",
    "hyperclust.io.graphs": "read_graph",
    "hyperclust.io.image_sets": "read_image_set",
    "hyperclust.io.images": "decode_image",
    "hyperclust.io.matrices": "read_matrix",
    "hyperclust.io.text": "read_bytes",
}
_AUTO = "sigma='auto', epsilon='auto'"
# The calls that those scripts make, after the imports above.
CALLS = {
    "lines": "table = read_points(read_bytes('a.csv'), 'a.csv', ['x', 'y'])\n"
    f"labels = AffinityClustering('line', {_AUTO}, refine=True, random_state=0).fit_predict(table.points)\n"
    "print(*table.labelled(labels)['cluster'], make_drawing('L0_0_9_9', 30, 30, 0.01, seed=0)[0])",
    "faces": "faces = make_faces(*(2, 8, 2), max_angle=45, noise=0.01, shadows=True, seed=0)\n"
    f"print(AffinityClustering('subspace', {_AUTO}, refine=False, "
    f"subspace_dimension=3).fit_predict(faces.rows))",
    "matching": "turn = affine_map(rotation=30, scale=1.2, stretch=1.2, shear=0.3, mirror=False)\n"
    "scene = make_matching('horse', 20, noise=0.01, n_clutter=0, occlusion=0.0, seed=1, transform=turn)\n"
    f"match = match_points(scene.source, scene.target, {_AUTO}, refine=True)\n"
    "print(match.summary, match.pairs.tolist())",
    "graphs": "graph = as_hypergraph(classic_graph('Karate club').graph, 'weight')\n"
    "print(sparse_cut_clustering(graph, 'auto').labels, densest_subgraph(graph).density)\n"
    "print([group.nodes for group in densest_subgraphs(graph, 1)])\n"
    "print([(b.rows, b.columns, b.density) for b in dense_submatrices(as_adjacency(graph).matrix, 1)])\n"
    "print(AffinityClustering('precomputed', epsilon='auto').fit_predict(graph))",
    "photos": "edges = edge_points(example_photo('coins'), 'circle', max_points=300, blur=1.2)\n"
    f"print(find_outlines(edges.points, edges.normals, 'circle', {_AUTO}, "
    f"random_state=0).at_least(40).labels)",
    "sweep": "results = sweep('lines', sigma=[0.005, 0.14], epsilon='auto', noise=0.01, outliers=10,\n"
    "    count=2,\n"
    "    points=10, methods=('refined', 'affinity', 'game', 'averaging'), trials=1, seed=0, "
    "count_given=False)\n"
    "print(results.to_csv(index=False))",
}
LESSON = """import plotly.io

from hyperclust.plots.lessons.climbing import cap

exhibit = cap(20)
print(exhibit.result.to_csv(index=False), end="")
plotly.io.write_html(exhibit.figure(), "lesson_cap.html", validate=False)
"""


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link[:40])
def test_a_link_opens_with_no_warning_and_every_value_is_taken(link):
    name, _, query = link.partition("?")
    (page,) = ROOT.glob(f"pages/*_{name}.py")
    app, given = AppTest.from_file(page, default_timeout=120), dict(parse_qsl(query, keep_blank_values=True))
    app.query_params.update(given)
    app.run()
    assert any(b'"figure":{' in part.proto.bytes for part in app.get("bidi_component"))
    assert not (app.exception or app.error or app.warning)
    assert given.items() <= app.session_state["_run"].values.items()


@pytest.mark.parametrize("page", CALLS)
def test_a_script_runs(page, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(20)))
    imports = "".join(
        f"from {module} import {', '.join(names.split())}\n" for module, names in IMPORTED.items()
    )
    assert run_script(imports + CALLS[page], tmp_path)


def test_a_lessons_script_runs_after_the_changelogs_one_step(tmp_path):
    old, new = "hyperclust.plots.lessons", "hyperclust.lessons"
    assert f"replace `{old}` with `{new}`" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert run_script(LESSON.replace(old, new), tmp_path).startswith("weight\n")
    assert (tmp_path / "lesson_cap.html").exists()
    for module, names in {
        "affinity": "pairs ensemble",
        "simplex": "exchange",
        "climbing": "cap game basins",
        "rivals": "partition centres failures",
        "density": "densities",
    }.items():
        assert set(names.split()) <= set(dir(import_module(f"{new}.{module}")))
