"""Training."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from . import _native, _work
from ._input import (
    FeatureSources,
    Reading,
    Source,
    StrPath,
    Table,
    feature_sources,
    features_source,
    source,
)
from ._model import Model
from ._settings import given_settings


@dataclass
class Data:
    edges: Source
    valid: Source | None
    test: Source | None
    init: Source | None
    features: FeatureSources
    reading: Reading


def data_of(
    edges: Any, valid: Any, test: Any, init: Any, features: FeatureSources, settings: dict[str, Any]
) -> Data:
    """Takes the keys that say how to read out of `settings`."""
    reading = Reading.take(settings)

    def held_out(part: Any, name: str) -> Source | None:
        table = None if part is None else source(part, reading)
        if isinstance(table, Table):
            table.name = name
        return table

    return Data(
        edges=source(edges, reading),
        valid=held_out(valid, "valid"),
        test=held_out(test, "test"),
        init=None if init is None else features_source(init),
        features=features,
        reading=reading,
    )


def train(
    edges: Any,
    *,
    valid: Any = None,
    test: Any = None,
    init: Any = None,
    features: Any = None,
    source_features: Any = None,
    target_features: Any = None,
    out: StrPath | None = None,
    force: bool = False,
    resume: bool = False,
    config: StrPath | None = None,
    device: str | int | None = None,
    gpu_memory: str | int | None = None,
    profile: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Model:
    """Trains a model, as `xgcn-gpu train` does.

    Args:
        edges: A path; a pandas, Polars or Arrow table; an (n, 2) array or a list of pairs; a SciPy
            sparse matrix; a networkx graph; a (2, n) `edge_index`, or an object that has one.
        valid: Edges that choose the best epoch, in any of those forms. By default a few are held
            out, and some test edges too.
        test: Edges to measure the result on.
        init: Vectors of `dim` columns to start from, in any form that `classify` takes features in.
        features: What is known about the nodes: a path; a table of numbers, categories and tags,
            with the ids as its index or in a column; or a matrix whose row i is node i. Nodes that
            have features and no link are recommended too.
        source_features: The same, for the sources of a bipartite graph.
        target_features: The same, for its targets.
        out: A run folder to train into, with checkpoints. Ctrl-C then saves the best so far.
        force: Replace an earlier run in `out`.
        resume: Go on from the checkpoint in `out`.
        config: A TOML file of settings. Keyword arguments win over it.
        device: A place in `devices()`, or part of an adapter's name.
        gpu_memory: The most device memory to use, in bytes or like "256MiB".
        profile: Time every kernel, for `Model.record["profile"]` and the report.
        progress: Show what was read, and a progress bar.
        **settings: Any setting of the command, such as `model="lightgcn"`, `seed=0`, `dim=128` or
            `rerank=False`; and how to read the edges: `kind` ("directed", "undirected" or
            "bipartite"), `source_column`, `target_column`, `weight_column`, `time_column`,
            `label_column` (each a name, or a place from 0), `min_weight`, `every_row`,
            `ignore_times`, `day_first`, `header`, `separator`, `list_separator` and `format`.
    """
    if resume and out is None:
        raise ValueError("resume=True needs the run folder as out")
    tables = feature_sources(features, source_features, target_features)
    data = data_of(edges, valid, test, init, tables, settings)
    given = given_settings(config, settings)
    choice = _work.DeviceChoice(device, gpu_memory)
    opened = choice.open(profile)
    listener = _work.Listener(progress)
    job = partial(_native.train, opened, listener, data, given, out=out, force=force, resume=resume)
    run = _work.run(job, opened.cancel if out is None else opened.stop, listener)
    return Model(run, choice, None if profile else opened)
