"""What is timed. Each case yields rows of the table."""

import gzip
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import combinations
from pathlib import Path

import labelled
import numpy as np
import scipy.sparse as sp
import torch
from graphs import DEVICE, Evaluation, Graph, Ranking, normalised, read_csr
from timing import Engine, Row, Timer, race, timer_of

from models import (
    DIM,
    FAST,
    LIGHTGCN,
    PAPER,
    GeometricLightGcn,
    LightGcn,
    Xgcn,
    best_step,
    eager_step,
)

ON_GPU = DEVICE.type == "cuda"
# Nodes and directed edges of synthetic graphs.
SIZES = {
    "tenth-of-pokec-size": (163_000, 3_060_000),
    "pokec-size": (1_630_000, 30_600_000),
    "livejournal-size": (4_800_000, 62_000_000),
    "xbox-3m-size": (3_000_000, 80_000_000),
}


@dataclass(frozen=True)
class Setup:
    binary: Path
    data: Path
    scratch: Path
    peer_seconds: float

    @property
    def engine(self) -> Engine:
        return Engine(self.binary)

    def edges(self, name: str) -> Path:
        """The edge list of a graph, made on first use."""
        if name not in SIZES and name != "actors":
            return self.data / name / "train.txt.gz"
        path = self.scratch / f"{name}.txt"
        if name in SIZES and not path.exists():
            nodes, edges = SIZES[name]
            self.engine.run(
                "generate", "--nodes", nodes, "--edges", edges, "--directed", "--out", path
            )
        elif not path.exists():
            unfinished = path.with_suffix(".part")
            with (
                gzip.open(self.data / "actors/casts.txt.gz", "rt") as films,
                unfinished.open("w") as out,
            ):
                out.writelines(
                    f"{a}\t{b}\n" for cast in films for a, b in combinations(cast.split(), 2)
                )
            unfinished.rename(path)
        return path


@lru_cache(maxsize=1)
def graph_of(path: Path) -> Graph:
    """Both sides read every graph as undirected, except where reading itself is timed."""
    return Graph(read_csr(path), directed=False)


@cache
def peak_flops(dtype: torch.dtype) -> float:
    """The best rate that PyTorch reaches on a large square product."""
    side = 8192 if ON_GPU else 2048
    a = torch.randn(side, side, dtype=dtype, device=DEVICE)
    return 2 * side**3 / min(timer_of(lambda: a @ a)(1) for _ in range(8))


@cache
def peak_bytes_per_second() -> float:
    source, copy = torch.zeros(2, 1 << 26, device=DEVICE)
    return 8 * len(source) / min(timer_of(lambda: copy.copy_(source))(1) for _ in range(8))


def matmul(setup: Setup) -> Iterator[Row]:
    for precision, dtype in [("f32", torch.float32), ("f16", torch.float16)][: 1 + ON_GPU]:
        for rows, width in (2560, 256), (12288, 1024):
            a, b, out = (
                torch.randn(r, width, dtype=dtype, device=DEVICE) for r in (rows, width, rows)
            )
            with setup.engine.timer(
                "matmul", "-", "--rows", rows, "--hidden", width, "--precision", precision
            ) as ours:
                peer = timer_of(partial(torch.matmul, a, b, out=out))
                row = race(
                    f"product {rows}x{width}x{width}, {precision}", ours, "torch.matmul", peer
                )
            rate = 2 * rows * width**2 / row.our_seconds
            row.note = f"{rate / 1e9:.0f} GFLOP/s, {rate / peak_flops(dtype):.0%} of peak"
            yield row


def steps(setup: Setup) -> Iterator[Row]:
    path = setup.edges("deezer-hu")
    graph = graph_of(path)
    for preset, recipe in ("fast", FAST), ("paper", PAPER):
        eager = "f32", "PyTorch eager", eager_step
        for precision, peer, make_step in [eager, ("f16", "PyTorch bf16, CUDA graph", best_step)][
            : 1 + ON_GPU
        ]:
            with setup.engine.timer(
                "step", path, "--preset", preset, "--precision", precision
            ) as ours:
                step = make_step(Xgcn(graph, recipe), graph, recipe)
                yield race(
                    f"`{preset}` step, {precision}",
                    ours,
                    peer,
                    timer_of(step),
                    7 if recipe == FAST else 5,
                )
    with setup.engine.timer("step", path, "--model", "lightgcn") as ours:
        for peer, model in (
            ("PyTorch Geometric", GeometricLightGcn(graph, [0, 0, 1.0])),
            ("PyTorch eager", LightGcn(graph)),
        ):
            yield race(
                "LightGCN step, deezer-hu",
                ours,
                peer,
                timer_of(eager_step(model, graph, LIGHTGCN)),
                5,
            )


def on_graph(setup: Setup, name: str) -> Iterator[Row]:
    path = setup.edges(name)
    graph = graph_of(path)
    rounds = 7 if graph.nodes < 100_000 else 3
    table, matrix = torch.randn(graph.nodes, DIM, device=DEVICE), normalised(graph.both_ways)

    def compare(
        work: str, arguments: list[object], peer_name: str, peer: Callable[[], object]
    ) -> Row:
        with setup.engine.timer(*arguments, path, "--undirected") as ours:
            return race(f"{work}, {name}", ours, peer_name, timer_of(peer), rounds)

    row = compare("SpMM, width 64", ["spmm"], "torch.sparse", lambda: matrix @ table)
    gathered = graph.both_ways.nnz * (4 * DIM + 8) / row.our_seconds
    row.note = f"{gathered / 1e9:.1f} GB/s, {gathered / peak_bytes_per_second():.0%} of a copy's"
    yield row
    yield compare(
        "propagation", ["propagation"], "PyTorch eager", partial(Xgcn(graph, FAST).propagate, table)
    )

    count = 1000 if ON_GPU or graph.nodes < 100_000 else 256
    sources = np.arange(count)
    held_out = sp.csr_matrix((np.ones(count), (sources, sources // 2)), shape=(graph.nodes,) * 2)
    evaluation = Evaluation(graph, held_out)
    peer = "matmul + topk"
    yield compare(
        f"top-100 of {count} sources",
        ["lists", "--rows", count],
        peer,
        lambda: evaluation.ranking.lists(table).cpu(),
    )
    if name == "deezer-hu":
        yield compare(
            "evaluation", ["evaluation", "--rows", count], peer, partial(evaluation.recall, table)
        )


def reading(setup: Setup, name: str) -> Iterator[Row]:
    path = setup.edges(name)
    for what, flags in ("into CSR", ["--directed"]), ("and finding the kind", []):
        with setup.engine.timer("load", path, *flags) as ours:
            yield race(
                f"reading {name} {what}",
                ours,
                "pyarrow + scipy",
                timer_of(partial(read_csr, path)),
                3,
            )


def train_arguments(setup: Setup) -> list[object]:
    folder = setup.data / "deezer-hu"
    return [
        "train",
        folder / "train.txt.gz",
        "--valid",
        folder / "valid.txt.gz",
        "--out",
        setup.scratch / "run",
        "--force",
    ]


def commands(setup: Setup) -> Iterator[Row]:
    path = setup.edges("deezer-hu")

    def first_step() -> None:
        with setup.engine.timer("step", path, "--smoothing", 0) as step:
            step(1)

    peer = timer_of(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True))
    yield race(
        "start-up to the end of the first step, deezer-hu",
        timer_of(first_step),
        "`import torch` alone",
        peer,
        3,
    )

    setup.engine.run(*train_arguments(setup), "--epochs", 1)
    graph = graph_of(path)
    ranking, table = (
        Ranking(graph, np.arange(graph.nodes)),
        torch.randn(graph.nodes, DIM, device=DEVICE),
    )

    def recommend(*flags: object) -> Timer:
        arguments = "recommend", setup.scratch / "run", "--all", "-k", 100, *flags
        return timer_of(lambda: setup.engine.run(*arguments))

    work = "`recommend --all -k 100{}`, the whole command, deezer-hu"
    yield race(
        work.format(" --no-rerank"),
        recommend("--no-rerank"),
        "matmul + topk alone",
        timer_of(lambda: ranking.lists(table).cpu()),
        1,
    )
    yield race(work.format(""), recommend(), "our `--no-rerank`", recommend("--no-rerank"), 1)


def time_to_recall(setup: Setup, name: str) -> Iterator[Row]:
    """Whole commands. The peer's clock stops at its best epoch, before its patience runs out."""
    command = [
        sys.executable,
        "-W",
        "ignore",
        Path(__file__).with_name("train.py"),
        setup.data / "deezer-hu",
        name,
    ]
    started, best, peer_seconds, stopped = time.perf_counter(), 0.0, 0.0, False
    with subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.PIPE, text=True
    ) as peer:
        for recall in map(float, peer.stdout or []):
            if recall > best:
                best, peer_seconds = recall, time.perf_counter() - started
            if stopped := time.perf_counter() - started > setup.peer_seconds:
                peer.kill()
                break
    if peer.returncode and not stopped:
        raise RuntimeError(f"the {name} peer failed")
    for epochs in range(1, 11):
        # Like the peer, it trains embeddings and no more.
        alone = "--no-rerank", "--final-epochs", 0, "--baseline-sources", 0
        arguments = [*train_arguments(setup), *alone, "--epochs", epochs]
        if (reached := setup.engine.json(*arguments)["valid"]["recall@100"]) >= best:
            ours = sorted(timer_of(partial(setup.engine.run, *arguments))(1) for _ in range(3))[1]
            note = f"our epoch {epochs} gives {reached:.3f}, the peer's best {best:.3f}"
            if stopped:
                # Its best is still to come, so all of its time so far counts.
                peer_seconds, note = setup.peer_seconds, f"at least: the peer was stopped; {note}"
            work = "time to the peer's best recall, deezer-hu"
            yield Row(work, f"PyTorch `{name}`", ours, peer_seconds, peer_seconds / ours, note)
            return
    raise RuntimeError(f"ten epochs did not reach the {name} peer's recall of {best:.3f}")


def growth(setup: Setup) -> Iterator[Row]:
    """Here the peer is a tenth of the work, ten times: a ratio of 1 is linear growth."""
    small, large = (
        setup.engine.json(
            "train", setup.edges(name), "--epochs", 1, "--out", setup.scratch / "run", "--force"
        )
        for name in ("tenth-of-pokec-size", "pokec-size")
    )
    note = f"device memory grows {large['peak_gpu_bytes'] / small['peak_gpu_bytes']:.1f} times"
    ours, tenfold = large["seconds"], 10 * small["seconds"]
    yield Row(
        "`train --epochs 1`, pokec-size",
        "ten times a tenth of it",
        ours,
        tenfold,
        tenfold / ours,
        note,
    )


def paper_epoch(setup: Setup) -> Iterator[Row]:
    path, steps_per_epoch = (
        setup.edges("xbox-3m-size"),
        SIZES["xbox-3m-size"][1] // (10 * PAPER.batch),
    )
    for precision in "f32", "f16":
        with setup.engine.timer(
            "step", path, "--directed", "--preset", "paper", "--precision", precision
        ) as step:
            step(10)
            seconds = steps_per_epoch * step(steps_per_epoch)
        yield Row(
            f"the steps of a `paper` epoch, xbox-3m-size, {precision}",
            "the paper's P100",
            seconds,
            50,
            50 / seconds,
        )


def classification(setup: Setup, name: str) -> Iterator[Row]:
    folder = setup.data / name
    if name == "synthetic-million":
        folder = setup.scratch / name
        if not (folder / "test.csv").exists():
            labelled.generate(setup.engine, folder, 1_000_000, 100_000)
    files = {"--features": "features.npz", "--labels": "train.csv", "--test": "test.csv"}
    flags = [part for flag, file in files.items() for part in (flag, folder / file)]
    script = [sys.executable, str(Path(__file__).with_name("classify.py")), str(folder)]
    ours, theirs = [], []
    row = race(
        f"`classify`, the whole command, {name}",
        timer_of(
            lambda: ours.append(setup.engine.json("classify", folder / "edges.txt.gz", *flags))
        ),
        "PyTorch, the whole script",
        timer_of(lambda: theirs.append(subprocess.check_output(script, stderr=subprocess.DEVNULL))),
        rounds=3,
    )
    accuracy, seconds = map(float, theirs[-1].split())
    row.note = (
        f"accuracy {ours[-1]['accuracy']:.3f}, the peer's {accuracy:.3f}; "
        f"it takes {seconds:.1f} s after its imports"
    )
    yield row


Case = Callable[[Setup], Iterator[Row]]

SHORT: dict[str, Case] = {
    "matmul": matmul,
    "steps": steps,
    "deezer-hu": partial(on_graph, name="deezer-hu"),
    "commands": commands,
    "classify": partial(classification, name="pubmed"),
    "actors": partial(on_graph, name="actors"),
    "reading": partial(reading, name="pokec-size"),
    "pokec-size": partial(on_graph, name="pokec-size"),
    "lightgcn-recall": partial(time_to_recall, name="lightgcn"),
    "paper-recall": partial(time_to_recall, name="paper"),
}
FULL: dict[str, Case] = {
    **SHORT,
    "reading-actors": partial(reading, name="actors"),
    "growth": growth,
    "classify-cora": partial(classification, name="cora"),
    "classify-million": partial(classification, name="synthetic-million"),
    "livejournal-size": partial(on_graph, name="livejournal-size"),
    "xbox-3m-size": partial(on_graph, name="xbox-3m-size"),
    # A CPU would take most of an hour over it.
    **({"paper-epoch": paper_epoch} if ON_GPU else {}),
}
