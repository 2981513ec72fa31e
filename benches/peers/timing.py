"""Timing the engine and a peer in turns, so that a slow spell of the machine falls on both."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from graphs import DEVICE

ROUND_SECONDS = 0.3
# Lets a peer's threads stop spinning before the engine has its turn.
PAUSE_SECONDS = 0.05

# Repeats some work the given number of times, and returns the seconds per repeat.
Timer = Callable[[int], float]


@dataclass
class Row:
    work: str
    peer: str
    our_seconds: float
    peer_seconds: float
    # The peer's time over ours: the median over the rounds.
    ratio: float
    note: str = ""


def timer_of(work: Callable[[], object]) -> Timer:
    def timed(repeats: int) -> float:
        started = time.perf_counter()
        for _ in range(repeats):
            work()
        if DEVICE.type == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - started) / repeats

    return timed


def race(work: str, ours: Timer, peer_name: str, peer: Timer, rounds: int = 7) -> Row:
    # The first call of each compiles and warms up, and the second sets the number of repeats.
    repeats = [
        1 + int(ROUND_SECONDS / (first if (first := timer(1)) > 3 else timer(1)))
        for timer in (ours, peer)
    ]
    times = []
    for _ in range(rounds):
        time.sleep(PAUSE_SECONDS)
        times.append((ours(repeats[0]), peer(repeats[1])))
    our_seconds, peer_seconds = (statistics.median(column) for column in zip(*times, strict=True))
    return Row(
        work, peer_name, our_seconds, peer_seconds, statistics.median(b / a for a, b in times)
    )


@dataclass
class Engine:
    binary: Path

    def run(self, *arguments: object) -> None:
        self.finished(arguments, subprocess.DEVNULL)

    def json(self, *arguments: object) -> Any:
        return json.loads(self.finished((*arguments, "--json"), subprocess.PIPE).stdout)

    def finished(
        self, arguments: tuple[object, ...], stdout: int
    ) -> subprocess.CompletedProcess[str]:
        command = [str(part) for part in (self.binary, *arguments)]
        done = subprocess.run(
            command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(done.stderr.strip().splitlines()[-1])
        return done

    @contextmanager
    def timer(self, *arguments: object) -> Iterator[Timer]:
        """Work that `xgcn-gpu time` prepares once and repeats on request."""
        command = [str(part) for part in (self.binary, "time", *arguments)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as child:

            def timed(repeats: int) -> float:
                assert child.stdin and child.stdout and child.stderr
                print(repeats, file=child.stdin, flush=True)
                if not (answer := child.stdout.readline()):
                    raise RuntimeError(child.stderr.read().strip().splitlines()[-1])
                return float(answer)

            yield timed
