import gzip

import networkx as nx
import pytest


def table_after(visit, preset):
    return visit("Graphs").set(_preset=preset).app.table[0].value.set_index("Method")


def test_only_the_affinity_method_finds_both_the_crowd_and_the_clique(visit):
    scores = table_after(visit, "A tight group that flow misses")["F"].astype(float)
    assert scores["Affinity method"] > 0.95 and scores["Densest subgraph (flow)"] < 0.6


def test_pure_noise_has_a_densest_subgraph_but_no_community(visit):
    groups = table_after(visit, "Pure noise")["Groups"]
    assert groups[["Sparse cuts", "Densest subgraph (flow)", "Affinity method"]].tolist() == ["1", "1", "0"]


def test_the_recursion_opens_solved_and_follows_its_threshold(visit):
    graphs = visit("Graphs")
    assert graphs.facts["Clusters"] == "4"
    assert (
        int(graphs.set(_preset="Failure: a threshold too high").facts["Clusters"]) > 10
        and graphs.script_agrees()
    )


def test_a_split_step_is_counted_and_saved_as_it_is_drawn(visit):
    graphs = visit("Graphs?graph=Karate+club&conductance=0.24&step=1")
    labels, club = graphs.table().set_index("node")["cluster"], nx.karate_club_graph()
    assert (graphs.facts["Clusters"], graphs.facts["Weight cut"]) == ("2", "22")
    assert nx.cut_size(club, labels.index[labels == 0], weight="weight") == 22
    assert "A wider edge weighs more, from 1 to 7" in graphs.text()


@pytest.mark.parametrize(("level", "kind"), [("11.9", "3"), ("0.1", "2"), ("99", "1"), ("auto", "3")])
def test_flow_saves_the_vertices_that_its_lambda_marks(visit, level, kind):
    graphs = visit(f"Graphs?view=Flow&graph=Les+Misérables&lambda={level}")
    assert (graphs.facts["Cut type"], graphs.facts["Vertices marked"]) == (kind, str(len(graphs.table())))
    assert graphs.script_agrees()


def test_typed_sentences_give_their_block_and_stay_text(visit):
    graphs = visit("Graphs?view=Dense+submatrix").set(sentences="red fox\n<i>owl</i>\nred fox\nfox red")
    assert graphs.facts["First block"] == "3 × 2" and graphs.script_agrees()
    assert "&lt;i&gt;owl&lt;/i&gt;" in graphs.figures[0]["layout"]["yaxis"]["ticktext"]


def test_many_words_are_still_named(visit):
    filler = "\n".join(" ".join(f"w{line}x{word}" for word in range(4)) for line in range(30))
    graphs = visit("Graphs?view=Dense+submatrix").set(sentences="red fox runs\n" * 4 + filler)
    assert {"red", "fox", "runs"} & set(graphs.figures[0]["layout"]["xaxis"]["ticktext"])
    graphs.app.session_state["_details"] = True
    assert graphs.run().app.table[0].value["columns"][0] == "fox; red; runs"


def test_a_large_upload_is_summarized(visit):
    edges = "\n".join(nx.generate_edgelist(nx.ring_of_cliques(30, 20).to_directed()))
    graphs = visit("Graphs?graph=Your+own+file").upload({"ring.txt.gz": gzip.compress(edges.encode())})
    assert graphs.facts["Clusters"] == "30"
    assert "both directions" in graphs.text() and "Too large to draw" in graphs.text()
