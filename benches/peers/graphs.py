"""Graphs as a PyTorch user would read and hold them."""

from pathlib import Path

import numpy as np
import pyarrow.csv
import scipy.sparse as sp
import torch
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def read_pairs(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Two columns of whole numbers, between tabs or spaces."""
    with pyarrow.input_stream(path) as start:
        delimiter = "\t" if b"\t" in start.read(64) else " "
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=["source", "target"]),
        pyarrow.csv.ParseOptions(delimiter=delimiter),
        pyarrow.csv.ConvertOptions(column_types={"source": "int32", "target": "int32"}),
    )
    return table["source"].to_numpy(), table["target"].to_numpy()


def read_csr(path: Path, nodes: int | None = None) -> sp.csr_matrix:
    """The ids serve as row numbers, so this does less than a reader that takes any ids."""
    sources, targets = read_pairs(path)
    nodes = nodes or int(max(sources.max(), targets.max())) + 1
    return sp.csr_matrix((np.ones(len(sources), bool), (sources, targets)), shape=(nodes, nodes))


def normalised(links: sp.csr_matrix, power: float = 0.5) -> Tensor:
    """D_row^(power - 1) A D_col^-power."""
    rows = np.maximum(links.getnnz(1), 1) ** (power - 1)
    cols = np.maximum(links.getnnz(0), 1) ** -power
    values = np.repeat(rows, links.getnnz(1)) * cols[links.indices]
    return torch.sparse_csr_tensor(
        links.indptr, links.indices, values, links.shape, dtype=torch.float32, device=DEVICE
    )


class Graph:
    def __init__(self, links: sp.csr_matrix, directed: bool) -> None:
        self.both_ways = (links + links.T).tocsr()
        self.outward = links if directed else self.both_ways
        self.directed, self.nodes = directed, links.shape[0]
        self.edges = torch.tensor(np.stack(self.outward.nonzero(), 1), device=DEVICE)

    def sample(self, edges: int, negatives: int) -> Tensor:
        """Sources, then their targets, then negatives."""
        pairs = self.edges[torch.randint(len(self.edges), (edges,), device=DEVICE)]
        return torch.cat(
            [pairs.T.reshape(-1), torch.randint(self.nodes, (negatives,), device=DEVICE)]
        )


class Ranking:
    """Top-100 lists by `matmul` and `topk`, without known links. The masks are uploaded once."""

    def __init__(self, graph: Graph, sources: np.ndarray) -> None:
        scores_at_once = 1 << 29 if DEVICE.type == "cuda" else 1 << 22
        self.sources = torch.tensor(sources, device=DEVICE)
        self.batches = []
        # Fewer than 64 sources would leave the product bound by reading the table.
        size = max(64, scores_at_once // graph.nodes)
        for batch in np.split(sources, range(size, len(sources), size)):
            rows, cols = graph.outward[batch].nonzero()
            barred = np.append(rows, np.arange(len(batch))), np.append(cols, batch)
            self.batches.append([torch.tensor(part, device=DEVICE) for part in (batch, *barred)])

    def lists(self, table: Tensor) -> Tensor:
        lists = []
        for batch, rows, cols in self.batches:
            scores = table[batch] @ table.T
            scores[rows, cols] = -torch.inf
            lists.append(scores.topk(100).indices)
        return torch.cat(lists)


class Evaluation:
    def __init__(self, graph: Graph, held_out: sp.csr_matrix) -> None:
        sources = np.flatnonzero(held_out.getnnz(1))
        self.ranking = Ranking(graph, sources)
        rows, targets = held_out[sources].nonzero()
        shares = 1 / (held_out[sources].getnnz(1)[rows] * len(sources))
        self.rows, self.targets, self.shares = (
            torch.tensor(part, device=DEVICE) for part in (rows, targets, shares)
        )

    def recall(self, table: Tensor) -> float:
        hits = (self.ranking.lists(table)[self.rows] == self.targets[:, None]).any(1)
        return float((hits * self.shares).sum())
