"""Features and labels in every form give what the command gives for the files."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
import xgcn_gpu
from conftest import command

GRAPH = nx.planted_partition_graph(3, 40, 0.2, 0.005, seed=0)
CLASSES = np.arange(120) // 40
NOISE = np.random.default_rng(0).random((120, 9), np.float32)
FEATURES = (NOISE + (np.arange(9) % 3 == CLASSES[:, None]) / 4).astype(np.float32) * (NOISE > 0.5)
KNOWN = pd.Series(CLASSES)[::8]


def saved(name, save):
    save(name)
    return name


FORMS = {
    "array": lambda: FEATURES,
    "scipy": lambda: sp.csc_array(FEATURES),
    "index": lambda: pd.DataFrame(FEATURES).sample(frac=1, random_state=0),
    "default index": lambda: pd.DataFrame(FEATURES),
    "users": lambda: pd.DataFrame(FEATURES)[::-1].reset_index(names="user"),
    "polars": lambda: pl.DataFrame(FEATURES).with_row_index("id"),
    "with labels": lambda: pd.DataFrame(FEATURES).assign(label=CLASSES, node=range(120)),
    "npy": lambda: saved("f.npy", lambda name: np.save(name, np.asfortranarray(FEATURES, float))),
    "parquet": lambda: saved("f.parquet", pd.DataFrame(FEATURES).sample(frac=1).to_parquet),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_features(form):
    nx.write_edgelist(GRAPH, "edges.txt")
    sp.save_npz("f.npz", sp.csr_array(FEATURES))
    KNOWN.to_csv("known.csv")
    files = ["edges.txt", "--features=f.npz", "--labels=known.csv", "--out=found.parquet"]
    command("classify", *files, "--epochs=20")
    found = xgcn_gpu.classify(GRAPH, KNOWN, FORMS[form](), epochs=20).predictions
    pd.testing.assert_frame_equal(found, pd.read_parquet("found.parquet").astype(found.dtypes))
    assert found.node.dtype == found.label.dtype == np.int64


def test_without_features_it_classifies_by_embeddings():
    names = np.array(["a", "b", "007"])[CLASSES]
    test = {node: names[node] for node in GRAPH if node % 8}
    known = pd.DataFrame({"node": KNOWN.index, "label": names[::8]})
    result = xgcn_gpu.classify(GRAPH, known, test=test)
    assert result.accuracy > 0.95 and set(result.predictions.label) == {"a", "b", "007"}


def test_a_matrix_with_too_few_rows_is_refused():
    with pytest.raises(ValueError, match="counted from 0"):
        xgcn_gpu.classify(GRAPH, KNOWN, FEATURES[1:])


@pytest.mark.parametrize("labels", [CLASSES, CLASSES == 1])
def test_labels_with_gaps_match_across_files_and_frames(labels):
    everyone = pd.DataFrame({"node": range(120), "label": labels})
    known = everyone.assign(label=everyone.label.where(everyone.node % 8 == 0))
    known.to_csv("known.csv", index=False)
    accuracies = {
        xgcn_gpu.classify(GRAPH, given, FEATURES, test=everyone.drop(KNOWN.index)).accuracy
        for given in (everyone[::8], known, "known.csv")
    }
    assert len(accuracies) == 1 and min(accuracies) > 0.5
