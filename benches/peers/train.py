"""Trains a peer on an undirected split, and prints the validation Recall@100 of each epoch.

usage: train.py SPLIT_DIR {lightgcn|paper}
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from graphs import DEVICE, Evaluation, Graph, read_csr

from models import DIM, LIGHTGCN, PAPER, LightGcn, Xgcn, eager_step


def lightgcn(graph: Graph, valid: Evaluation) -> Iterator[float]:
    model = LightGcn(graph)
    step, best, best_epoch = eager_step(model, graph, LIGHTGCN), 0.0, 0
    for epoch in range(1, 201):
        for _ in range(50):
            step()
        with torch.no_grad():
            recall = valid.recall(model(torch.arange(graph.nodes, device=DEVICE))[:, 0])
        yield recall
        if recall > best:
            best, best_epoch = recall, epoch
        if epoch - best_epoch >= 8:
            return


def paper(graph: Graph, valid: Evaluation) -> Iterator[float]:
    model, best_table = Xgcn(graph, PAPER), torch.randn(graph.nodes, DIM, device=DEVICE)
    model.refresh(best_table)
    step, best, best_epoch, refreshed = eager_step(model, graph, PAPER), 0.0, 0, 0
    for epoch in range(1, 201):
        for _ in range(-(-len(graph.edges) // (10 * PAPER.batch))):
            step()
        with torch.no_grad():
            blocks = torch.arange(graph.nodes, device=DEVICE).split(8192)
            table = torch.cat([model(block)[:, 0] for block in blocks])
        yield (recall := valid.recall(table))
        if recall > best:
            best, best_epoch, best_table = recall, epoch, table
        if epoch - best_epoch >= 30:
            return
        warming = epoch <= 30
        if epoch % 3 == 0 if warming else epoch - max(best_epoch, refreshed) > 3:
            model.refresh(table if warming else best_table)
            refreshed = epoch


def main(folder: Path, name: str) -> None:
    torch.manual_seed(0)
    graph = Graph(read_csr(folder / "train.txt.gz"), directed=False)
    valid = Evaluation(graph, read_csr(folder / "valid.txt.gz", graph.nodes))
    for recall in {"lightgcn": lightgcn, "paper": paper}[name](graph, valid):
        print(recall, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
