import numpy as np
import pytest

from hyperclust import InputError, sparse_cut_clustering
from hyperclust.affinities.hypergraph import as_adjacency
from hyperclust.datasets.graphs import classic_graph, document_terms, make_communities


def test_planted_edges_follow_their_chances():
    graph, labels = make_communities(2, 60, 40, inside=0.5, between=0.01, clique=6)
    matrix = as_adjacency(graph).matrix.toarray()
    assert matrix[labels == 0][:, labels == 0].mean() == pytest.approx(0.5, abs=0.05)
    assert matrix[labels == 0][:, labels != 0].mean() == pytest.approx(0.01, abs=0.005)
    assert matrix[labels == 2][:, labels == 2].sum() == 30
    assert matrix[labels == -1].any(axis=1).all()


def test_one_cut_foretells_the_karate_clubs_split_for_all_but_one():
    graph, clubs = classic_graph("Karate club")
    assert np.sum(sparse_cut_clustering(graph).labels != clubs) in (1, 33)


def test_the_lectures_two_sentences():
    text = "I really really like Clustering\nI love Clustering"
    counts, _, words = document_terms(text, common_words=True)
    assert words == ["clustering", "i", "like", "love", "really"]
    assert counts.tolist() == [[1, 1, 1, 0, 2], [1, 1, 0, 1, 0]]
    with pytest.raises(InputError, match="no words"):
        document_terms("the")


def test_words_keep_their_apostrophes_and_vowel_signs():
    assert document_terms("Don’t 'panic'\nहिन्दी भाषा")[2] == ["don't", "panic", "भाषा", "हिन्दी"]
