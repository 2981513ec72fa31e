"""Running native work so that Ctrl-C stops it, and passing on what it says."""

import json
import os
import re
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from tqdm.auto import tqdm

from . import _native

T = TypeVar("T")

KEYWORDS = {
    **{kind: f'kind="{kind}"' for kind in ("directed", "undirected", "bipartite")},
    **{flag: f"{flag}=True" for flag in ("force", "resume", "header")},
    **{f"no-{flag}": f"{flag}=False" for flag in ("rerank", "header")},
}
# Text in quotes is the user's own.
FLAG = re.compile(r"""`[^`]*`|"[^"]*"|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)""")


def in_python_terms(message: str) -> str:
    """Names keyword arguments where the message names the command's flags."""

    def keyword(found: re.Match[str]) -> str:
        return KEYWORDS.get(found[1], found[1].replace("-", "_")) if found[1] else found[0]

    return FLAG.sub(keyword, message)


class Listener:
    """Shows notes and epochs if `progress` is set, and keeps warnings for the caller's thread."""

    def __init__(self, progress: bool = False, epochs: int | None = None) -> None:
        self.progress, self.epochs = progress, epochs
        self.bar: tqdm | None = None
        self.warnings: list[str] = []

    def note(self, text: str) -> None:
        if self.progress:
            print(in_python_terms(text), file=sys.stderr)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def epoch(self, record: str) -> None:
        if not self.progress:
            return
        epoch = json.loads(record)
        if self.bar is None:
            self.bar = tqdm(total=self.epochs, unit="epoch")
        recall = {"valid recall@100": epoch["valid"]["recall@100"]} if epoch["valid"] else {}
        self.bar.set_postfix({**recall, "loss": epoch["loss"]}, refresh=False)
        self.bar.update(epoch["epoch"] - self.bar.n)

    def close(self, finished: bool) -> None:
        if self.bar is not None:
            # Stopping early is success, which a notebook would show as a red bar.
            self.bar.total = self.bar.n if finished else self.bar.total
            self.bar.close()
        for text in self.warnings:
            warnings.warn(text, stacklevel=4)


def run(
    work: Callable[[], T],
    stop: Callable[[], None] = lambda: None,
    listener: Listener | None = None,
) -> T:
    """Python takes signals only on its main thread, so the work goes to another."""
    finished = False
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    try:
        # An endless wait cannot be interrupted on Windows.
        while not wait([future], 0.1).done:
            pass
        error = future.exception()
        if error is not None and error.args and isinstance(error.args[0], str):
            error.args = (in_python_terms(error.args[0]),)
        finished = error is None
        return future.result()
    finally:
        if not future.done():
            stop()
        pool.shutdown()
        if listener is not None:
            listener.close(finished)


@dataclass(frozen=True)
class DeviceChoice:
    name: str | int | None
    memory: str | int | None

    def open(self, profile: bool = False) -> _native.Device:
        name = os.environ.get("XGCN_DEVICE") if self.name is None else str(self.name)
        return _native.Device(name, None if self.memory is None else str(self.memory), profile)


def devices() -> list[dict[str, Any]]:
    """The adapters, best first. `device=` takes a place in this list, or part of a name."""
    return json.loads(_native.devices())
