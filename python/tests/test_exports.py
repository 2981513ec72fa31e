"""Exported files, read by the tools that people hand them to."""

from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import pytest
import xgcn_gpu
from conftest import QUICK, command
from gensim.models import KeyedVectors


def table(path):
    if path.endswith(".parquet"):
        return pd.read_parquet(path)
    return pd.read_csv(path, sep="," if path.endswith(".csv") else "\t")


def from_npy(path):
    return Path("v.npy.ids.txt").read_text().splitlines(), np.load(path)


def from_table(path):
    frame = table(path)
    return frame.id.tolist(), frame.drop(columns="id").to_numpy(np.float32)


def from_word2vec(path):
    vectors = KeyedVectors.load_word2vec_format(path)
    return vectors.index_to_key, vectors.vectors


@pytest.fixture(scope="module")
def edges(numbered):
    return "é" + numbered.astype(str)


@pytest.fixture(scope="module")
def model(edges):
    return xgcn_gpu.train(edges, **QUICK)


@pytest.mark.parametrize(
    ("ending", "read"),
    [
        ("npy", from_npy),
        ("w2v", from_word2vec),
        *[(e, from_table) for e in ("parquet", "tsv", "csv")],
    ],
)
def test_both_roles_come_back_exactly(model, ending, read):
    files = model.export(f"v.{ending}")
    assert not np.array_equal(model.source_embeddings, model.target_embeddings)
    for role in ("source", "target"):
        ids, vectors = read(str(files[f"{role} vectors"]))
        assert ids == model.ids.tolist()
        np.testing.assert_array_equal(vectors, getattr(model, f"{role}_embeddings"))


@pytest.mark.parametrize("ending", ["tsv", "csv", "parquet"])
def test_pandas_reads_the_recommendations(model, ending):
    model.save("run")
    command("recommend", "run", "--all", f"--out=lists.{ending}")
    pd.testing.assert_frame_equal(table(f"lists.{ending}"), model.recommend(), check_dtype=False)


def test_a_faiss_index_gives_the_lists_without_the_second_stage(model, edges):
    model.export("v.npy")
    (ids, sources), targets = from_npy("v.npy"), np.load("v.target.npy")
    index = faiss.IndexFlatIP(targets.shape[1])
    index.add(targets)
    known = set(zip(edges.source, edges.target, strict=True)) | {(id, id) for id in ids}
    ours = model.recommend(k=10, rerank=False).groupby("source")
    for id, scores, rows in zip(ids, *index.search(sources, len(ids)), strict=True):
        theirs = {ids[r]: s for r, s in zip(rows, scores, strict=True) if (id, ids[r]) not in known}
        listed = ours.get_group(id)
        # Scores that differ by rounding alone may swap places.
        np.testing.assert_allclose(listed.score, list(theirs.values())[:10], atol=1e-4)
        np.testing.assert_allclose(listed.score, [theirs[t] for t in listed.target], atol=1e-4)
