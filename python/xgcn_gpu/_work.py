"""Running native work so that Ctrl-C stops it, and passing on what it says."""

import json
import os
import re
import shlex
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from tqdm.auto import tqdm

from . import _native

T = TypeVar("T")

KEYWORDS = {
    **{kind: f'kind="{kind}"' for kind in ("directed", "undirected", "bipartite")},
    **{
        flag: f"{flag.replace('-', '_')}=True"
        for flag in ("force", "resume", "header", "every-row", "day-first")
    },
    **{f"no-{flag}": f"{flag}=False" for flag in ("rerank", "header")},
    "month-first": "day_first=False",
}
# Text in quotes is the user's own.
FLAG = re.compile(r"""`[^`]*`|"[^"]*"|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)""")
# The flags of one reading, which a question lists on a line of their own.
CHOICE = re.compile(r"^  (--.+?)  +(?=if |for )", re.MULTILINE)


def as_arguments(flags: str) -> str:
    arguments = []
    words = iter(shlex.split(flags))
    for word in words:
        flag = word.removeprefix("--")
        if flag in KEYWORDS:
            arguments.append(KEYWORDS[flag])
            continue
        value = next(words)
        # Python counts columns from 0.
        number = int(value) - flag.endswith("column") if value.isdigit() else None
        literal = json.dumps(value if number is None else number)
        arguments.append(f"{flag.replace('-', '_')}={literal}")
    return ", ".join(arguments)


def in_python_terms(message: str) -> str:
    """Names keyword arguments where the message names the command's flags."""

    def keyword(found: re.Match[str]) -> str:
        return KEYWORDS.get(found[1], found[1].replace("-", "_")) if found[1] else found[0]

    question, marker, choices = message.rpartition("\nPass")
    if marker:
        choices = CHOICE.sub(lambda found: f"  {as_arguments(found[1])}  ", choices)
    return FLAG.sub(keyword, question + marker + choices)


@cache
def first_process() -> int:
    return os.getpid()


def check_process() -> None:
    """A fork copies no threads, so the child would wait for those of its parent for ever."""
    if first_process() != os.getpid():
        raise RuntimeError(
            "xgcn_gpu cannot work in a process that was forked after using it; "
            'start workers with multiprocessing.get_context("spawn"), and load the model in each'
        )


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
            warnings.warn(in_python_terms(text), stacklevel=4)


def run(
    work: Callable[[], T],
    stop: Callable[[], None] = lambda: None,
    listener: Listener | None = None,
) -> T:
    """Python takes signals only on its main thread, so the work goes to another."""
    check_process()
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
        check_process()
        name = os.environ.get("XGCN_DEVICE") if self.name is None else str(self.name)
        return _native.Device(name, None if self.memory is None else str(self.memory), profile)


def devices() -> list[dict[str, Any]]:
    """The adapters, best first. `device=` takes a place in this list, or part of a name."""
    check_process()
    return json.loads(_native.devices())
