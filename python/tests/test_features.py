"""Features of nodes, in each form that Python has them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgcn_gpu
from conftest import QUICK, QUICK_FLAGS, command


def profiles(ids):
    rng = np.random.default_rng(0)
    count = len(ids)
    return pd.DataFrame(
        {
            "id": ids,
            "age": np.where(rng.random(count) < 0.1, np.nan, rng.integers(18, 80, count)),
            "city": rng.choice(["Oslo", "Lima", None], count),
            "zip_code": np.where(rng.random(count) < 0.1, np.nan, rng.integers(3, size=count)),
            "likes": ["|".join(rng.choice(list("abcdef"), 2)) for _ in ids],
            "member": rng.random(count) < 0.5,
        }
    )


def test_a_frame_its_csv_and_its_parquet_give_the_same_model(named):
    table = profiles([*sorted({*named.source, *named.target}), "newcomer"])
    named.to_csv("edges.csv", index=False)
    table.to_csv("nodes.csv", index=False)
    table.to_parquet("nodes.parquet")
    command("train", "edges.csv", "--features=nodes.csv", "--out=run", *QUICK_FLAGS)
    theirs = xgcn_gpu.load("run")
    for features in (table.set_index("id"), "nodes.parquet"):
        model = xgcn_gpu.train(named, features=features, progress=False, **QUICK)
        assert np.array_equal(model.embeddings, theirs.embeddings)

    twin = table.tail(1).assign(id="twin")
    updated = model.update(features=twin)
    vectors = dict(zip(updated.ids, updated.embeddings, strict=True))
    assert np.allclose(vectors["twin"], vectors["newcomer"], atol=0.2)
    assert len(updated.recommend(["twin"], k=3)) == 3
    with pytest.raises(ValueError, match="no column `age`"):
        model.update(features=twin.drop(columns="age"))
    with pytest.raises(ValueError, match="new edges, or features"):
        model.update()


def test_lists_are_tags_or_vectors_and_a_matrix_needs_every_row(numbered):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(300)})
    table["tags"] = [list(rng.choice(list("abcdef"), 2)) for _ in range(300)]
    table["text"] = list(rng.integers(-8, 8, (300, 20)) / 4)
    table.to_parquet("nodes.parquet")
    short = QUICK | dict(epochs=1, final_epochs=0, rerank=False, progress=False)
    model = xgcn_gpu.train(numbered, features=table, **short)
    other = xgcn_gpu.train(numbered, features="nodes.parquet", **short)
    assert np.array_equal(model.embeddings, other.embeddings)
    with pytest.raises(ValueError, match="row i of a matrix"):
        model.update(features=np.ones((5, 20)))


def test_a_wide_sparse_matrix_adds_its_nodes(numbered):
    rng = np.random.default_rng(0)
    words = (np.arange(320).repeat(20), 3000 * rng.integers(500, size=320 * 20))
    matrix = scipy.sparse.coo_array((np.ones(320 * 20), words), shape=(320, 1 << 21))
    model = xgcn_gpu.train(numbered, features=matrix, progress=False, **QUICK)
    assert list(model.ids) == list(range(320))
    assert np.isfinite(model.score([(0, 319), (319, 0), (1, 2)])).all()


def test_negatives(numbered):
    assert xgcn_gpu.split(numbered, "parts", test=30, negatives=True)["negatives"] == 30
    xgcn_gpu.split(numbered, "parts", negatives=7, any_edge=True, force=True)
    assert len(Path("parts/negatives.txt").read_text().splitlines()) == 7
