"""Seconds for an epoch of node2vec, and the validation Recall@100 after each, beside two peers.

usage: node2vec.py BINARY SPLIT_DIR
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import torch
from gensim.models import Word2Vec
from graphs import DEVICE, Evaluation, Graph, read_csr
from pecanpy.pecanpy import SparseOTF
from timing import Engine
from torch import Tensor
from torch_geometric.nn import Node2Vec

DIM, WALKS, STEPS, WINDOW, NEGATIVES, BATCH, RATE = 64, 8, 11, 5, 4, 2048, 0.02
# The first epoch pays for compiling, so it is not timed.
EPOCHS = 3


def pecanpy(graph: Graph) -> Iterator[Tensor]:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        links = graph.both_ways
        ids = np.arange(graph.nodes).astype(str)
        np.savez(file, IDs=ids, data=links.data * 1.0, indptr=links.indptr, indices=links.indices)
        file.flush()
        walker = SparseOTF(workers=torch.get_num_threads())
        walker.read_npz(file.name, weighted=False)
    model = Word2Vec(
        vector_size=DIM,
        window=WINDOW,
        negative=NEGATIVES,
        sg=1,
        min_count=0,
        workers=torch.get_num_threads(),
    )
    # PecanPy compiles its walker anew in each call, so all the walks are drawn in one.
    walks = walker.simulate_walks(EPOCHS * WALKS, STEPS)
    model.build_vocab(walks)
    rates = np.linspace(model.alpha, model.min_alpha, EPOCHS + 1)
    for epoch, (first, last) in enumerate(pairwise(rates)):
        part = walks[epoch::EPOCHS]
        model.train(part, total_examples=len(part), epochs=1, start_alpha=first, end_alpha=last)
        # Its vectors are made to be compared by their cosines.
        yield torch.nn.functional.normalize(torch.tensor(model.wv[ids], device=DEVICE))


def geometric(graph: Graph) -> Iterator[Tensor]:
    model = Node2Vec(
        graph.edges.T.long(),
        DIM,
        STEPS,
        WINDOW + 1,
        WALKS,
        num_negative_samples=NEGATIVES,
        sparse=True,
    ).to(DEVICE)
    torch.nn.init.normal_(model.embedding.weight, std=0.1)
    optimiser = torch.optim.SparseAdam(list(model.parameters()), RATE)
    while True:
        for walks, negatives in model.loader(batch_size=BATCH // WALKS, shuffle=True):
            optimiser.zero_grad()
            model.loss(walks.to(DEVICE), negatives.to(DEVICE)).backward()
            optimiser.step()
        yield model.embedding.weight.detach()


def show(name: str, seconds: float, recalls: list[float]) -> None:
    print(f"| {name} | {seconds:.1f} s | {', '.join(f'{r:.3f}' for r in recalls)} |", flush=True)


def main(binary: Path, folder: Path) -> None:
    train, valid = folder / "train.txt.gz", folder / "valid.txt.gz"
    [trial] = Engine(binary).json(
        *("bench", train, "--valid", valid, "--test", valid, "--models=node2vec", "--seeds=1"),
        f"--epochs={EPOCHS}",
    )["rows"][0]["trials"]
    show("xgcn-gpu", trial["epoch_seconds"], [recall for _, recall in trial["curve"]])

    graph = Graph(read_csr(train), directed=False)
    evaluation = Evaluation(graph, read_csr(valid, graph.nodes))
    for name, epochs in [("PecanPy", pecanpy(graph)), ("PyTorch Geometric", geometric(graph))]:
        points = [
            (evaluation.recall(table), time.perf_counter()) for table in islice(epochs, EPOCHS)
        ]
        recalls, times = zip(*points, strict=True)
        show(name, statistics.mean(b - a for a, b in pairwise(times)), list(recalls))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
