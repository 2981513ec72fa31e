"""Times xgcn-gpu beside its peers on this machine, and prints a table of ratios.

It needs the binary, the data folder and the packages of requirements.txt: no network and no Rust.
"""

import argparse
import json
import math
import os
import sys
import time
import warnings
from dataclasses import asdict
from pathlib import Path

import torch
from cases import FULL, ON_GPU, SHORT, Setup
from timing import Row

SHORT_PEER_SECONDS = 45


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def line(row: Row) -> str:
    cells = (
        row.work,
        row.peer,
        duration(row.our_seconds),
        duration(row.peer_seconds),
        f"{row.ratio:.2f}",
        row.note,
    )
    return f"| {' | '.join(cells)} |"


def adapter_in_use(setup: Setup) -> str:
    """As a run records it. XGCN_DEVICE may name another than the first that is listed."""
    edges = setup.scratch / "two-edges.txt"
    edges.write_text("1 2\n2 3\n")
    run = setup.scratch / "two-edges"
    result = setup.engine.json("train", edges, "--model", "popularity", "--out", run, "--force")
    return str(result["device"])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/xgcn-gpu"))
    data = os.environ.get("XGCN_DATA")
    parser.add_argument(
        "--data", type=Path, default=data, required=not data, help="the real graphs"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("target/peers"), help="for results and generated graphs"
    )
    parser.add_argument("--short", action="store_true", help="the main cases, within eight minutes")
    parser.add_argument(
        "--seconds", type=float, default=380, help="in the short mode, start no case after this"
    )
    parser.add_argument("--only", nargs="+", choices=list(FULL), help="run these cases")
    parser.add_argument("--peer-seconds", type=float, help="stop a peer's training after this long")
    return parser.parse_args()


def main() -> int:
    arguments, started = parse_arguments(), time.perf_counter()
    warnings.filterwarnings("ignore", message="Sparse ")
    arguments.out.mkdir(parents=True, exist_ok=True)
    peer_seconds = arguments.peer_seconds or (SHORT_PEER_SECONDS if arguments.short else math.inf)
    setup = Setup(arguments.binary.resolve(), arguments.data, arguments.out, peer_seconds)
    adapter = adapter_in_use(setup)
    peer_device = (
        torch.cuda.get_device_name() if ON_GPU else f"{torch.get_num_threads()} CPU threads"
    )
    lines = [
        f"xgcn-gpu on {adapter}; PyTorch {torch.__version__} on {peer_device}.",
        "",
        "| work | peer | ours | peer's | ratio | |",
        "|---|---|--:|--:|--:|---|",
    ]
    print("\n".join(lines), flush=True)
    rows, missing = [], []
    for name in arguments.only or (SHORT if arguments.short else FULL):
        try:
            if arguments.short and time.perf_counter() - started > arguments.seconds:
                raise RuntimeError("out of time")
            for row in FULL[name](setup):
                rows.append(asdict(row))
                lines.append(line(row))
                print(lines[-1], flush=True)
        except Exception as error:  # The other cases still run.
            missing.append(f"{name} did not finish: {error}")
            print(missing[-1], file=sys.stderr, flush=True)
        (arguments.out / "peers.md").write_text("\n".join([*lines, "", *missing]))
        (arguments.out / "peers.json").write_text(
            json.dumps({"adapter": adapter, "rows": rows, "missing": missing})
        )
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
