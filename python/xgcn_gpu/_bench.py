"""Comparing models."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from . import _native, _work
from ._input import StrPath, feature_sources
from ._settings import given_settings
from ._training import data_of


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `bench` found. It prints as the command's tables."""

    results: dict[str, Any]
    """The command's JSON: `adapter`, `graph`, `seeds` and `rows`."""
    text: str

    def __repr__(self) -> str:
        return self.text

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model: its mean test metrics, its costs, and its error if it failed."""
        others = ("seconds", "epoch_seconds", "peak_gpu_bytes", "error")
        rows = self.results["rows"]
        cells = [(row["test"] or {}) | {key: row[key] for key in others} for row in rows]
        return pd.DataFrame(cells, index=pd.Index([row["model"] for row in rows], name="model"))

    def report(self, path: StrPath, *, force: bool = False, title: str | None = None) -> None:
        """Writes one self-contained HTML page."""
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder, "bench.json")
            results.write_text(json.dumps(self.results), "utf-8")
            heading = title or Path(path).stem
            _work.run(partial(_native.report_comparison, results, path, force, heading))


def as_list(names: str | Iterable[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(names)


def bench(
    edges: Any,
    models: str | Iterable[str] | None = None,
    *,
    study: str | Iterable[str] = (),
    seeds: int = 3,
    valid: Any = None,
    test: Any = None,
    init: Any = None,
    features: Any = None,
    source_features: Any = None,
    target_features: Any = None,
    out: StrPath | None = None,
    force: bool = False,
    config: StrPath | None = None,
    device: str | int | None = None,
    gpu_memory: str | int | None = None,
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Trains several models on one split, as `xgcn-gpu bench` does.

    Args:
        models: Each as "NAME" or "NAME:PRESET". By default, xGCN and its main baselines.
        study: In place of models, variants of xGCN, such as "ablation".
        seeds: Trainings of each model.
        out: A folder for the results as JSON, CSV and Markdown.

    The other arguments are as for `train`. A model that fails gives a warning, and has the
    error in its row.
    """
    if "model" in settings or (models is not None and study):
        raise ValueError("bench takes either models or study, and no model")
    tables = feature_sources(features, source_features, target_features)
    data = data_of(edges, valid, test, init, tables, settings)
    opened = _work.DeviceChoice(device, gpu_memory).open()
    listener = _work.Listener(progress)
    job = partial(
        _native.bench,
        opened,
        listener,
        data=data,
        settings=given_settings(config, settings),
        models=None if models is None else as_list(models),
        studies=as_list(study),
        seeds=seeds,
        out=out,
        force=force,
    )
    return Comparison(*_work.run(job, opened.cancel, listener))
