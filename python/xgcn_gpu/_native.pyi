from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._classify import Task
from ._input import FeatureSources, Reading, Source, StrPath
from ._settings import GivenSettings
from ._training import Data
from ._work import Listener

__version__: str

Result: TypeAlias = dict[str, Any]

class DeviceError(RuntimeError): ...

class Device:
    def __init__(self, device: str | None, memory: str | None, profile: bool) -> None: ...
    def doctor(self, listener: Listener) -> Result: ...
    def tune(self, listener: Listener) -> Result: ...
    def is_usable(self) -> bool: ...
    def cancel(self) -> None: ...
    def stop(self) -> None: ...

class Run:
    @staticmethod
    def load(path: StrPath) -> Run: ...
    def save(self, path: StrPath, force: bool) -> None: ...
    def export(self, path: StrPath, force: bool) -> list[tuple[Path, str]]: ...
    def report(self, device: Device, path: StrPath, force: bool, title: str) -> None: ...
    def describe(self) -> Result: ...
    def ids(self) -> tuple[list[str], list[str], int]: ...
    def vectors(self, of_targets: bool) -> NDArray[np.float32]: ...
    def sources(self, ids: list[str]) -> list[int | None]: ...
    def recommend(
        self, device: Device, sources: list[int] | None, choices: dict[str, Any], listener: Listener
    ) -> tuple[NDArray[np.uint32], NDArray[np.float32], list[list[int]]]: ...
    def evaluate(
        self,
        device: Device,
        listener: Listener,
        edges: Source,
        reading: Reading,
        cuts: list[int],
        rerank: bool,
    ) -> Result: ...
    def score(
        self,
        device: Device,
        listener: Listener,
        pairs: Source,
        negatives: Source | None,
        reading: Reading,
        cuts: list[int],
        rerank: bool,
    ) -> tuple[NDArray[np.float32], Result | None]: ...
    def update(
        self, listener: Listener, edges: Source | None, features: FeatureSources, reading: Reading
    ) -> Run: ...

class Classified:
    def ids(self) -> tuple[list[str], list[str], int]: ...
    def summary(self) -> Result: ...
    def predictions(self) -> tuple[list[str], NDArray[np.uint32], NDArray[np.float32]]: ...

def command(arguments: list[str]) -> int: ...
def devices() -> list[Result]: ...
def classify(
    device: Device, listener: Listener, task: Task, settings: GivenSettings
) -> Classified: ...
def train(
    device: Device,
    listener: Listener,
    data: Data,
    settings: GivenSettings,
    out: StrPath | None,
    force: bool,
    resume: bool,
) -> Run: ...
def bench(
    device: Device,
    listener: Listener,
    data: Data,
    settings: GivenSettings,
    models: list[str] | None,
    studies: list[str],
    seeds: int,
    out: StrPath | None,
    force: bool,
) -> tuple[Result, str]: ...
def report_comparison(results: StrPath, path: StrPath, force: bool, title: str) -> None: ...
def inspect(
    listener: Listener, edges: Source, reading: Reading, settings: GivenSettings
) -> Result: ...
def pack(
    listener: Listener, edges: Source, reading: Reading, out: StrPath, force: bool
) -> Result: ...
def split(
    listener: Listener,
    edges: Source,
    reading: Reading,
    valid: int | None,
    test: int | None,
    at: str | None,
    last: int | None,
    any_edge: bool,
    negatives: bool,
    negative_count: int | None,
    seed: int,
    out: StrPath,
    force: bool,
) -> Result: ...
def generate(
    listener: Listener,
    nodes: int,
    edges: int,
    directed: bool,
    names: bool,
    seed: int,
    out: StrPath,
    force: bool,
) -> None: ...
