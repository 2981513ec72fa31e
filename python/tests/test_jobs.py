"""What the command can do, Python can too, with the same results."""

import datetime
from pathlib import Path

import pandas as pd
import pytest
import xgcn_gpu
from conftest import command


@pytest.fixture(autouse=True)
def edges(in_a_folder_of_its_own):
    xgcn_gpu.generate("edges.txt", nodes=300, edges=2400, seed=3)
    command("generate", "--nodes=300", "--edges=2400", "--seed=3", "--out=theirs.txt")
    assert Path("edges.txt").read_bytes() == Path("theirs.txt").read_bytes()


def test_split_inspect_and_pack():
    ours = xgcn_gpu.split("edges.txt", "ours", valid=20, test=30, seed=1)
    assert ours == command("split", "edges.txt", "--valid=20", "--test=30", "--seed=1", "--out=cli")
    assert Path("ours/test.txt").read_bytes() == Path("cli/test.txt").read_bytes()
    with pytest.raises(FileExistsError, match="force=True"):
        xgcn_gpu.split("edges.txt", "ours")
    assert xgcn_gpu.inspect("edges.txt", dim=8) == command("inspect", "edges.txt", "--dim=8")
    assert xgcn_gpu.pack("edges.txt", "packed")["edges"] == command("inspect", "packed")["edges"]


def test_bench():
    ours = xgcn_gpu.bench("edges.txt", ["ppr", "popularity"], seeds=1, progress=False, out="out")
    theirs = command("bench", "edges.txt", "--models=ppr,popularity", "--seeds=1")["rows"]
    assert ours.table["recall@100"].tolist() == [row["test"]["recall@100"] for row in theirs]
    assert "popularity" in repr(ours) and Path("out/bench.csv").exists()
    ours.report("models.html")
    assert "popularity" in Path("models.html").read_text("utf-8")


def test_score_metrics_and_unused_settings():
    with pytest.warns(UserWarning, match="adamic-adar does not use hidden"):
        model = xgcn_gpu.train("edges.txt", model="adamic-adar", hidden=8, out="run")
    best = model.recommend(range(20), k=2)[["source", "target"]]
    best[::2].to_csv("links.csv", index=False)
    best[1::2].to_csv("others.csv", index=False)
    ours = model.score_metrics(best[::2], best[1::2], k=3)
    theirs = command("score", "run", "links.csv", "--negatives=others.csv", "-k3")
    assert ours["auc"] > 0.5 and ours == {key: theirs[key] for key in ours}
    with pytest.raises(ValueError, match="pass negatives"):
        model.score_metrics(best)


def test_the_dates_of_a_data_frame_are_used_unasked():
    edges = pd.read_csv("edges.txt", sep="\t", names=["user", "friend"])
    edges["bought"] = pd.date_range("2024-01-01", periods=len(edges), freq="h", tz="UTC")
    assert xgcn_gpu.inspect(edges)["time_column"] == "bought"
    assert xgcn_gpu.inspect(edges, ignore_times=True)["time_column"] is None
    assert xgcn_gpu.split(edges, "parts", at=edges["bought"].iloc[-100])["test"] == 100
    assert xgcn_gpu.split(edges, "others", at=datetime.date(2024, 1, 2))["train"] == 24
    ours = xgcn_gpu.bench(edges, "popularity,recent-popularity", seeds=1, progress=False)
    assert ours.table["error"].isna().all()
