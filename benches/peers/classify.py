"""PPRGo classification in PyTorch, with sparse features and a compiled push.

Prints the accuracy, and the seconds since its imports.

usage: classify.py FOLDER
"""

import sys
import time
from pathlib import Path

import numba
import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from graphs import DEVICE, normalised, read_csr
from torch import Tensor

RESTART, TOLERANCE, NEIGHBOURS, HIDDEN, DROPOUT, BATCH = 0.25, 1e-4, 32, 32, 0.1, 512


@numba.njit(cache=True, parallel=True)
def top_pagerank(
    starts: np.ndarray, links: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    nodes = np.zeros((len(sources), NEIGHBOURS), np.int64)
    scores = np.zeros((len(sources), NEIGHBOURS), np.float32)
    for row in numba.prange(len(sources)):
        source = np.int64(sources[row])
        settled, residual, queue = {source: 0.0}, {source: 1.0}, [source]
        while queue:
            node = queue.pop()
            mass, residual[node] = residual[node], 0.0
            settled[node] = settled.get(node, 0.0) + RESTART * mass
            for at in range(starts[node], starts[node + 1]):
                other = np.int64(links[at])
                before = residual.get(other, 0.0)
                after = before + (1 - RESTART) * mass / (starts[node + 1] - starts[node])
                residual[other] = after
                if before < TOLERANCE * (starts[other + 1] - starts[other]) <= after:
                    queue.append(other)
        masses = np.array(list(settled.values()))
        best = np.argsort(-masses)[:NEIGHBOURS]
        nodes[row, : len(best)] = np.array(list(settled.keys()))[best]
        scores[row, : len(best)] = masses[best]
    return nodes, scores


def on_device(*arrays: np.ndarray) -> list[Tensor]:
    return [torch.as_tensor(array, device=DEVICE) for array in arrays]


def bags(rows: sp.csr_matrix) -> list[Tensor]:
    return on_device(rows.indices, rows.indptr[:-1], rows.data.astype(np.float32))


def main(folder: Path) -> None:
    torch.manual_seed(0)
    started = time.perf_counter()
    features = sp.load_npz(folder / "features.npz").tocsr()
    links = read_csr(folder / "edges.txt.gz", features.shape[0])
    links = (links + links.T).tocsr()
    train, test = (
        np.loadtxt(folder / f"{part}.csv", np.int64, delimiter=",", skiprows=1)
        for part in ("train", "test")
    )
    root_degrees, batches = np.maximum(links.getnnz(1), 1).astype(np.float32) ** 0.5, []
    for part in np.array_split(train, -(-len(train) // BATCH)):
        nodes, scores = top_pagerank(links.indptr, links.indices, part[:, 0].copy())
        scores *= root_degrees[part[:, :1]] / root_degrees[nodes]
        distinct, places = np.unique(nodes, return_inverse=True)
        rest = on_device(places.reshape(nodes.shape), scores, part[:, 1])
        batches.append((bags(features[distinct]), *rest))

    first, second = (
        torch.nn.Parameter((2 * torch.rand(rows, cols, device=DEVICE) - 1) * rows**-0.5)
        for rows, cols in [(features.shape[1], HIDDEN), (HIDDEN, int(train[:, 1].max()) + 1)]
    )

    # A bag of embeddings is PyTorch's fastest product with sparse features, in both passes.
    def network(columns: Tensor, starts: Tensor, values: Tensor, training: bool) -> Tensor:
        values = F.dropout(values, DROPOUT, training)
        hidden = F.embedding_bag(columns, first, starts, mode="sum", per_sample_weights=values)
        return F.dropout(hidden.relu(), DROPOUT, training) @ second

    optimiser = torch.optim.Adam([first, second], 5e-3, weight_decay=1e-4, fused=True)
    for _ in range(200):
        for (columns, starts, values), places, weights, classes in batches:
            of_neighbours = network(columns, starts, values, True)
            logits = F.embedding_bag(places, of_neighbours, mode="sum", per_sample_weights=weights)
            optimiser.zero_grad()
            F.cross_entropy(logits, classes).backward()
            optimiser.step()

    with torch.no_grad():
        columns, starts, values = bags(features)
        mass = start = network(columns, starts, values, False)
        matrix = normalised(links)
        for _ in range(2):
            mass = RESTART * start + (1 - RESTART) * (matrix @ mass)
    accuracy = (mass.argmax(1).cpu().numpy()[test[:, 0]] == test[:, 1]).mean()
    print(accuracy, time.perf_counter() - started)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
