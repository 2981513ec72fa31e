"""xGCN and LightGCN in PyTorch, with the graph and the sampling on the device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from graphs import DEVICE, Graph, normalised
from torch import Tensor, nn

DIM = 64
# Of the `fast` recipe.
TEMPERATURE, DEGREE_POWER, BIAS_OFFSET = 0.1, 0.25, 3.0


@dataclass(frozen=True)
class Recipe:
    batch: int
    rate: float
    hidden: int = 0
    # Shared by the batch, for a softmax. Zero means BPR.
    negatives: int = 0


FAST = Recipe(batch=1024, rate=3e-3, hidden=256, negatives=512)
PAPER = Recipe(batch=4096, rate=1e-3, hidden=1024)
LIGHTGCN = Recipe(batch=1024, rate=5e-3)


def whitened(table: Tensor) -> Tensor:
    centred = table - table.mean(0)
    values, axes = torch.linalg.eigh((centred.T @ centred / len(table)).double())
    return centred @ (axes * (values + 1e-4 * values.mean()).rsqrt() @ axes.T).float()


class Xgcn(nn.Module):
    """Called with nodes, it gives [nodes, roles, DIM]. The last role is the target's."""

    def __init__(self, graph: Graph, recipe: Recipe) -> None:
        super().__init__()
        self.fast = recipe == FAST
        self.matrix = normalised(graph.both_ways, DEGREE_POWER if self.fast else 0.5)
        directions = graph.outward, graph.outward.T.tocsr()
        self.roles = 2 if self.fast and graph.directed else 1
        self.sides = [self.matrix] * self.fast
        if self.roles == 2:
            self.sides = [normalised(links, DEGREE_POWER) for links in directions]
        logs = np.log1p(np.stack([links.getnnz(1) for links in directions], 1))
        self.degrees = torch.tensor(
            (logs - logs.mean(0)) / (logs.std(0) + 1e-6), device=DEVICE
        ).float()
        width, hidden = DIM * (1 + len(self.sides)) + 2 * self.fast, recipe.hidden
        middle = [nn.ReLU()] if self.fast else [nn.Tanh(), nn.Linear(hidden, hidden), nn.Tanh()]
        self.network = nn.Sequential(
            nn.Linear(width, hidden), *middle, nn.Linear(hidden, self.roles * DIM)
        )
        self.scaling = nn.Sequential(nn.Linear(width, 32), nn.Tanh(), nn.Linear(32, self.roles))
        self.inputs = torch.randn(graph.nodes, width, device=DEVICE)
        self.to(DEVICE)

    def propagate(self, table: Tensor, self_weight: float = 0.0) -> Tensor:
        if not self.fast:
            return self.matrix @ table
        table = F.normalize(table[:, :-1])
        table = whitened(F.normalize(torch.addmm(table, self.matrix, table, beta=self_weight)))
        return F.pad(table, (0, 1))

    def refresh(self, table: Tensor) -> None:
        table = self.propagate(table)
        extras = [side @ table for side in self.sides] + [self.degrees] * self.fast
        self.inputs = torch.cat([table, *extras], 1)

    def forward(self, nodes: Tensor) -> Tensor:
        rows = self.inputs[nodes]
        out = self.network(rows).view(len(rows), self.roles, DIM)
        logits = self.scaling(rows)[:, :, None]
        if not self.fast:
            return out * logits.sigmoid()
        direction = F.normalize((out + rows[:, None, :DIM])[:, :, :-1], dim=2)
        return torch.cat([direction * TEMPERATURE**-0.5, BIAS_OFFSET + logits / BIAS_OFFSET], 2)


class SymmetricProduct(torch.autograd.Function):
    """Saves the transposition that autograd would do in every backward pass."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, table: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix @ table

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix @ gradients[0]


class LightGcn(nn.Module):
    """Two layers, the last one alone. It is faster than PyTorch Geometric's."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.matrix = normalised(graph.both_ways)
        self.table = nn.Parameter(0.1 * torch.randn(graph.nodes, DIM, device=DEVICE))

    def forward(self, nodes: Tensor) -> Tensor:
        hop: Callable[[Tensor, Tensor], Tensor] = SymmetricProduct.apply
        return hop(self.matrix, hop(self.matrix, self.table))[nodes][:, None]


class GeometricLightGcn(nn.Module):
    """PyTorch Geometric's, given the normalised adjacency once rather than in every step."""

    def __init__(self, graph: Graph, layer_weights: list[float]) -> None:
        # PyTorch Geometric 2.8 calls this on import, for classes that LightGCN does not use, and
        # PyTorch 2.16 no longer has it.
        vars(torch.jit).setdefault("script", lambda unchanged: unchanged)
        # Imported here, so that the other peers' start-up does not pay for it.
        from torch_geometric.nn import LightGCN

        super().__init__()
        self.matrix, alpha = normalised(graph.both_ways), torch.tensor(layer_weights)
        self.model = LightGCN(graph.nodes, DIM, len(alpha) - 1, alpha, normalize=False).to(DEVICE)

    def forward(self, nodes: Tensor) -> Tensor:
        vectors: Tensor = self.model.get_embedding(self.matrix)
        return vectors[nodes][:, None]


def ranking_loss(vectors: Tensor, recipe: Recipe) -> Tensor:
    source, target, negative = vectors.tensor_split([recipe.batch, 2 * recipe.batch])
    source, target, negative = source[:, 0], target[:, -1], negative[:, -1]
    positive = (source * target).sum(1)
    if not recipe.negatives:
        return F.softplus((source * negative).sum(1) - positive).mean()
    return (torch.logaddexp(positive, (source @ negative.T).logsumexp(1)) - positive).mean()


def eager_step(
    model: nn.Module, graph: Graph, recipe: Recipe, bf16: bool = False
) -> Callable[[], None]:
    optimiser = torch.optim.Adam(model.parameters(), recipe.rate, fused=True, capturable=bf16)

    def step() -> None:
        optimiser.zero_grad()
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=bf16, cache_enabled=False):
            nodes = graph.sample(recipe.batch, recipe.negatives or recipe.batch)
            loss = ranking_loss(model(nodes), recipe)
        torch.autograd.backward(loss)
        optimiser.step()

    return step


def best_step(model: nn.Module, graph: Graph, recipe: Recipe) -> Callable[[], None]:
    """bf16 autocast inside a CUDA graph."""
    step, warm_up = eager_step(model, graph, recipe, bf16=True), torch.cuda.Stream()
    warm_up.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm_up):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(warm_up)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        step()

    # The closure keeps alive the optimiser's state, which the graph points into.
    def replay(_owner: Callable[[], None] = step) -> None:
        captured.replay()

    return replay
