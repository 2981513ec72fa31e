"""Times training from Python beside the command, on a synthetic graph of ten million edges."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import xgcn_gpu

ROUNDS = 3
# The less is trained, the more the crossing from Python shows.
JOBS: dict[str, dict[str, Any]] = {
    "popularity": {"model": "popularity"},
    "50 steps": {
        **{"epochs": 1, "epoch_share": 0, "final_epochs": 0, "smoothing": 0},
        **{"rerank": False, "baseline_sources": 0},
    },
}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*arguments: object) -> None:
    subprocess.run(["xgcn-gpu", *map(str, arguments)], check=True, capture_output=True)


def compare(file: Path, form: str, edges: Any) -> None:
    out = file.with_suffix(".run")
    for job, settings in JOBS.items():
        flags = [f"--{key.replace('_', '-')}={value}".lower() for key, value in settings.items()]
        sides = (
            partial(command, "train", file, "--out", out, "--force", *flags),
            partial(xgcn_gpu.train, edges, out=out, force=True, progress=False, **settings),
        )
        times = [[seconds(side) for side in sides] for _ in range(ROUNDS)]
        shell, python = (statistics.median(side) for side in zip(*times, strict=True))
        ratio = statistics.median(python / shell for shell, python in times)
        print(f"| {form} | {job} | {shell:.1f} s | {python:.1f} s | {ratio:.2f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for flags in ([], ["--names"]):
            file = Path(folder, f"edges{len(flags)}.txt")
            command("generate", "--nodes=300000", "--edges=10000000", "--out", file, *flags)
            frame = pd.read_csv(file, sep="\t", names=["source", "target"])
            if flags:
                compare(file, "data frame of names", frame)
            else:
                compare(file, "array", frame.to_numpy())


if __name__ == "__main__":
    main()
