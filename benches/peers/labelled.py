"""A synthetic graph with sparse features and labels, in the layout of the real ones."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp
from graphs import read_csr
from timing import Engine

CLASSES, WORDS_PER_NODE, LABELS_PER_CLASS = 20, 30, 20


def generate(engine: Engine, folder: Path, nodes: int, columns: int) -> None:
    """Classes spread along the links. A third of a node's words come from its class's own."""
    edges, rng = folder / "edges.txt.gz", np.random.default_rng(0)
    engine.run("generate", "--nodes", nodes, "--edges", 5 * nodes, "--out", edges, "--force")
    links = read_csr(edges, nodes).astype(np.float32)
    spread = rng.standard_normal((nodes, CLASSES), np.float32)
    for _ in range(6):
        spread = (links @ spread + links.T @ spread) / (links.sum(0).A1 + links.sum(1).A1)[:, None]
    classes = (spread - spread.mean(0)).argmax(1)

    ranks = (columns ** rng.random((nodes, WORDS_PER_NODE))).astype(np.int64)
    is_own = rng.random(ranks.shape) < 1 / 3
    words = (ranks + is_own * (classes[:, None] + 1) * (columns // (CLASSES + 1))) % columns
    starts = np.arange(0, words.size + 1, WORDS_PER_NODE)
    features = sp.csr_matrix((np.ones(words.size, np.float32), words.ravel(), starts))
    features.resize(nodes, columns)
    features.sum_duplicates()
    sp.save_npz(folder / "features.npz", features, compressed=False)

    drawn = rng.permutation(nodes)[: CLASSES * LABELS_PER_CLASS + 10_000]
    for name, part in zip(("train", "test"), np.split(drawn, [-10_000]), strict=True):
        rows = np.stack([part, classes[part]], 1)
        np.savetxt(folder / f"{name}.csv", rows, "%d", ",", header="node,label", comments="")
