import json
import subprocess
import sys

import networkx as nx
import pandas as pd


def test_the_recursion_opens_solved_steps_and_follows_its_threshold(visit, tmp_path):
    visitor = visit("Graphs")
    assert visitor.fact("Clusters") == "4"
    visitor.slider("Splits shown").press("ArrowLeft")
    assert "After 2 of 3 splits" in visitor.settle().chart("cuts").inner_text()

    clusters = visitor.preset("Failure").fact("Clusters")
    assert int(clusters) > 10
    assert visit(visitor.share_link()).fact("Clusters") == clusters
    script = visitor.download("Script", tmp_path)
    printed = subprocess.run([sys.executable, script], capture_output=True, check=True).stdout
    assert json.loads(printed) == pd.read_csv(visitor.download("Result", tmp_path))["cluster"].tolist()


def test_lambda_meets_all_three_types_of_cut(visit):
    visitor = visit("Graphs").preset("The lecture's network")
    assert (visitor.fact("Best density"), visitor.fact("Cut type")) == ("2", "3")
    visitor.slider("λ").press("End")
    assert visitor.settle().fact("Cut type") == "1"
    assert visitor.open("Graphs?view=Flow&lambda=0.5").fact("Cut type") == "2"


def test_typed_sentences_give_their_block_and_stay_text(visit):
    visitor = visit("Graphs?view=Dense+submatrix", width=390)
    box = visitor.page.get_by_role("textbox", name="Sentences")
    box.fill("red fox\n<i>owl</i>\nred fox\nfox red")
    box.press("Control+Enter")
    assert visitor.settle().fact("First block") == "3 × 2"
    assert "<i>owl</i>" in visitor.chart("submatrix").text_content()


def test_the_affinity_method_finds_the_tight_group_that_flow_misses(visit, tmp_path):
    visitor = visit("Graphs").preset("A tight group that flow misses")
    result = pd.read_csv(visitor.download("Result", tmp_path))
    tight = result.iloc[40:48]
    assert (tight["Densest subgraph (flow)"] == -1).all()
    [label] = set(tight["Affinity method"])
    assert label >= 0 and (result["Affinity method"] == label).sum() == 8


def test_a_large_upload_is_summarized_and_a_bad_one_named(visit, tmp_path):
    (tmp_path / "signed.csv").write_text("source,target,weight\na,b,-1\n")
    nx.write_edgelist(nx.ring_of_cliques(30, 20).to_directed(), tmp_path / "ring.txt.gz")
    visitor = visit("Graphs?graph=Your+own+file").upload(tmp_path / "signed.csv")
    assert "negative weight" in visitor.text()
    assert visitor.upload(tmp_path / "ring.txt.gz").fact("Clusters") == "30"
    assert "both directions" in visitor.text() and "Too large to draw" in visitor.text()
    assert visitor.view("Flow").fact("Best density") == "9.55"
