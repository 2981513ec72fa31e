"""Runs PyTorch Geometric's layers on the weights from tests/parity.rs, and compares vectors."""

import json
import sys
from pathlib import Path

import numpy as np
import torch

# PyTorch Geometric still calls this, which PyTorch has dropped.
torch.jit.script = lambda function, *_, **__: function
from torch_geometric import nn  # noqa: E402
from torch_geometric.data import Data  # noqa: E402
from torch_geometric.transforms import SIGN  # noqa: E402
from torch_geometric.utils import add_self_loops  # noqa: E402

folder = Path(sys.argv[1])
settings = json.loads((folder / "record.json").read_text())["settings"]
model, dim, depth = settings["model"], settings["dim"], settings["layers"]
edges = torch.tensor(np.loadtxt(folder / "edges.txt", np.int64).T)
x, ours = (torch.tensor(np.load(folder / f"{name}.npy")) for name in ("noise", "vectors0"))
count = len(list(folder.glob("parameter*")))
weights = (torch.tensor(np.load(folder / f"parameter{index}.npy")) for index in range(count))
activation = getattr(torch, settings["activation"])
torch.set_grad_enabled(False)


def load(linear, matrix):
    linear.weight.copy_(matrix[: linear.weight.shape[1]].T)
    if linear.bias is not None:
        linear.bias.copy_(matrix[-1])
    return linear


def dense():
    matrix = next(weights)
    return load(torch.nn.Linear(len(matrix) - 1, matrix.shape[1]), matrix)


def sage():
    layer = nn.SAGEConv(dim, dim, aggr="max", project=True)
    load(layer.lin, next(weights))
    merge = next(weights)
    load(layer.lin_r, merge)
    load(layer.lin_l, merge[dim:])
    return layer


def gat():
    heads = settings["heads"]
    layer = nn.GATConv(dim, dim // heads, heads, bias=False)
    load(layer.lin, next(weights))
    for vector in layer.att_src, layer.att_dst:
        vector.copy_(next(weights).view(heads, -1, heads).diagonal(dim1=0, dim2=2).T)
    return layer


def gin():
    layer = nn.GINConv(torch.nn.Identity())
    layer.nn = torch.nn.Sequential(dense(), torch.nn.ReLU(), dense())
    return layer


if model in ("sgc", "s2gc"):
    hidden, alpha = settings["hidden"], settings["restart"]
    layer = (
        nn.SGConv(dim, hidden, depth) if model == "sgc" else nn.SSGConv(dim, hidden, alpha, depth)
    )
    load(layer.lin, next(weights))
    x = dense()(activation(layer(x, edges)))
elif model == "sign":
    data = SIGN(depth)(Data(x=x, edge_index=add_self_loops(edges)[0]))
    x = torch.cat([dense()(data[f"x{hop or ''}"]) for hop in range(depth + 1)], 1)
    for _ in range(2):
        x = dense()(activation(x))
else:
    for index in range(depth):
        x = {"graphsage": sage, "gat": gat, "gin": gin}[model]()(
            activation(x) if index else x, edges
        )

gap = ((x - ours).abs().max() / x.abs().max()).item()
print(f"{model}: vectors differ by {gap:.1e} of the largest")
assert gap < 1e-4 and next(weights, None) is None
