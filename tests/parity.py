"""Repeats in PyTorch the steps that tests/parity.rs recorded, and compares losses and vectors."""

import json
import sys
from pathlib import Path

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "benches/peers"))
from graphs import DEVICE, Graph, read_csr

from models import FAST, GeometricLightGcn, Recipe, Xgcn, ranking_loss

folder = Path(sys.argv[1])
record = json.loads((folder / "record.json").read_text())
settings = record["settings"]
graph = Graph(read_csr(folder / "edges.txt"), record["directed"])
recipe = Recipe(
    settings["batch"],
    settings["learning-rate"],
    settings["hidden"],
    settings["negatives"] * (settings["loss"] == "softmax"),
)


def load(name):
    return torch.tensor(np.load(folder / f"{name}.npy"), device=DEVICE)


@torch.no_grad()
def all_vectors():
    return model(torch.arange(graph.nodes, device=DEVICE))


with torch.no_grad():
    if settings["model"] == "xgcn":
        assert (recipe == FAST) == (settings["preset"] == "fast")
        model, table = Xgcn(graph, recipe), load("noise")
        if settings["activation"] == "tanh":
            model.network[1] = torch.nn.Tanh()
        for _ in range(settings["smoothing"]):
            table = model.propagate(table, 0.5)
        model.refresh(table)
        for index, layer in enumerate([*model.network[::2], *model.scaling[::2]]):
            weights = load(f"parameter{index}")
            layer.weight.copy_(weights[:-1].T)
            layer.bias.copy_(weights[-1])
    else:
        layers = settings["layers"]
        mean, last = [1 / (layers + 1)] * (layers + 1), [0.0] * layers + [1.0]
        model = GeometricLightGcn(graph, mean if settings["readout"] == "mean" else last)
        model.model.embedding.weight.copy_(load("parameter0"))

optimiser, losses = torch.optim.Adam(model.parameters(), recipe.rate), []
for step, nodes in enumerate(torch.tensor(record["batches"], device=DEVICE)):
    if step == record["refresh_before"] and settings["model"] == "xgcn":
        model.refresh(all_vectors().mean(1))
    loss = ranking_loss(model(nodes), recipe)
    if settings["l2"]:
        own_rows = model.model.embedding(nodes)
        loss = loss + settings["l2"] / 2 * own_rows.square().sum() / recipe.batch
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    losses.append(loss.item())

vectors = all_vectors()
ours = torch.stack([load(f"vectors{role}") for role in range(vectors.shape[1])], 1)
loss_gap = np.abs(np.array(losses) - record["losses"]).max()
gaps = vectors - ours
if settings["temperature"]:
    # A shift of every target's bias changes no loss, so only rounding steers it.
    gaps[:, -1, -1] -= gaps[:, -1, -1].mean()
vector_gap = gaps.abs().max().item()
print(f"{len(losses)} steps: losses differ by {loss_gap:.1e}, vectors by {vector_gap:.1e}")
assert len(losses) == 50 and loss_gap < 1e-3 and vector_gap < 1e-3
