"""Every form of edges gives what the command gives for the file, and ids keep their type."""

from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import xgcn_gpu
from conftest import QUICK, QUICK_FLAGS, command


def counted(edges, **options):
    return xgcn_gpu.train(edges, model="popularity", progress=False, **options)


FORMS = {
    "path": lambda frame: Path("edges.csv"),
    "array": lambda frame: frame.to_numpy(),
    "narrow array": lambda frame: frame.to_numpy(np.uint16),
    "floats": lambda frame: frame.to_numpy(float),
    "edge_index": lambda frame: frame.to_numpy().T,
    "data": lambda frame: SimpleNamespace(edge_index=frame.to_numpy().T, num_nodes=300),
    "pairs": lambda frame: zip(frame.source, frame.target, strict=True),
    "two sequences": lambda frame: (frame.source.to_numpy(), frame.target.tolist()),
    "swapped": lambda frame: frame.assign(note=[{}] * len(frame))[["target", "note", "source"]],
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "indexed": lambda frame: frame.set_index("source"),
    "nullable": lambda frame: frame.astype("Int64"),
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype("category"),
    "arrow": pa.table,
    "polars": pl.from_pandas,
    "scipy": lambda frame: sp.csr_array((np.ones(len(frame)), frame.to_numpy().T), (300, 300)),
    "networkx": lambda frame: nx.from_pandas_edgelist(frame, create_using=nx.DiGraph),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_the_graph_of_the_file(form, numbered):
    numbered.to_csv("edges.csv", index=False)
    command("train", "edges.csv", "--model=popularity", "--out=theirs")
    model = counted(FORMS[form](numbered), out="ours")
    assert model.ids.dtype == np.int64 and model.ids.tolist() == list(range(300))
    for file in ("graph.safetensors", "run.json"):
        assert Path("ours", file).read_bytes() == Path("theirs", file).read_bytes()


def test_weights_times_and_settings_give_the_bytes_of_the_command(named):
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(0, 900, len(named)), "D")
    edges = named.assign(w=rng.integers(1, 5, len(named)), day=pd.Timestamp("2020-01-01") + days)
    edges.to_csv("edges.csv", index=False)
    flags = ["--weight-column=w", "--time-column=day", "--seed=3", *QUICK_FLAGS]
    result = command("train", "edges.csv", "--out=theirs", *flags)
    model = xgcn_gpu.train(edges, weight_column=2, time_column="day", seed=np.int64(3), **QUICK)
    model.save("ours")
    assert (
        Path("ours/model.safetensors").read_bytes() == Path("theirs/model.safetensors").read_bytes()
    )
    assert model.record["test"] == result["test"]


@pytest.mark.parametrize(
    "ids",
    [
        [-5, 0, 7, 2**40],
        [1, 2, 2**63 + 1, 2**64 - 1],
        ["1", "2", "3", "4"],
        ["007", "7", " a ", "Zoë\n"],
    ],
)
def test_ids_come_back_as_given_after_saving_too(ids):
    a, b, c, d = ids
    dtype = np.uint64 if d == 2**64 - 1 else None
    counted(pd.DataFrame([(a, b), (b, c), (c, d)], dtype=dtype)).save("run")
    model = xgcn_gpu.load("run")
    assert sorted(model.ids.tolist()) == sorted(ids)
    assert sorted(model.recommend(a).target.tolist()) == sorted([c, d])


def test_the_sides_of_a_bipartite_graph_keep_their_own_types():
    model = counted(pd.DataFrame({"user": [1, 1, 2], "item": ["1", "2", "1"]}))
    assert (model.kind, model.first_target) == ("bipartite", 2)
    assert model.ids.tolist() == [1, 2, "1", "2"]
    [row] = model.recommend(explain=True).itertuples()
    assert (row.source, row.target, row.because) == (2, "2", ["1"])


def test_networkx_states_its_kind_and_keeps_lone_nodes():
    graph = nx.DiGraph([("a", "b"), ("b", "c")])
    graph.add_node("lone")
    model = counted(graph)
    assert model.kind == "directed" and model.ids.tolist() == ["a", "b", "c", "lone"]


@pytest.mark.parametrize(
    ("edges", "options", "error", "message"),
    [
        ("missing.csv", {}, FileNotFoundError, "missing.csv"),
        (7, {}, TypeError, "int"),
        (["ab", "cd"], {}, TypeError, "pair"),
        (([0, 1, 2], [1, 2, 0]), {}, ValueError, "could be two edges"),
        (np.eye(4), {}, ValueError, "adjacency matrix"),
        (np.zeros((0, 2), int), {}, ValueError, "no edges"),
        ([], {}, ValueError, "columns"),
        ([(1, 2), (3, None)], {}, ValueError, "row 1 .* is missing"),
        ([("a", "b"), (None, "c")], {}, ValueError, "row 1 .* is missing"),
        ([(1, 2.5)], {}, ValueError, "pass source_column and target_column"),
        ([(1, 2), ("1", 3)], {}, ValueError, "convert its values with str"),
        (nx.grid_2d_graph(2, 2), {}, ValueError, "convert its values with str"),
        ([(1, 2, -1)], {"weight_column": 2}, ValueError, "not a weight"),
        ([(1, 2)], {"weight_column": 5}, ValueError, "only 2 columns"),
        ([(1, 2)], {"kind": "both"}, ValueError, "bipartite"),
        ([(1, 2)], {"dim": 0}, ValueError, "dim must be"),
        ([(1, 2)], {"hiden": 8}, ValueError, "hiden"),
        ([(1, 2)], {"device": "nonesuch"}, xgcn_gpu.DeviceError, "no adapter matches"),
    ],
)
def test_bad_input_raises_the_usual_exception(edges, options, error, message):
    with pytest.raises(error, match=message):
        counted(edges, **options)
