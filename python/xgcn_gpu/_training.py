"""Training."""

import json
import tomllib
from pathlib import Path
from typing import Any

from . import _native, _work
from ._input import Reading, StrPath, Table, features_source, source
from ._model import Model


def as_json(settings: dict[str, Any]) -> str:
    given = {key.replace("_", "-"): value for key, value in settings.items() if value is not None}
    return json.dumps(given, default=lambda number: number.item(), allow_nan=False)


def train(
    edges: Any,
    *,
    valid: Any = None,
    test: Any = None,
    init: Any = None,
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
            `day_first`, `header`, `separator`, `list_separator` and `format`.
    """
    if resume and out is None:
        raise ValueError("resume=True needs the run folder as out")
    reading = Reading.take(settings)
    from_file = tomllib.loads(Path(config).read_text("utf-8")) if config else {}
    recipe = _work.run(lambda: _native.resolve_settings(as_json(from_file | settings)))
    held_out = [None if part is None else source(part, reading) for part in (valid, test)]
    for part, name in zip(held_out, ("valid", "test"), strict=True):
        if isinstance(part, Table):
            part.name = name
    parts = (source(edges, reading), [*held_out, None if init is None else features_source(init)])
    folder = None if out is None else (out, force, resume)

    choice = _work.DeviceChoice(device, gpu_memory)
    opened = choice.open(profile)
    listener = _work.Listener(progress, json.loads(recipe)["epochs"])
    for note in opened.notes():
        listener.note(note)
    run = _work.run(
        lambda: _native.train(opened, parts, reading, recipe, folder, listener),
        opened.cancel if out is None else opened.stop,
        listener,
    )
    return Model(run, choice, None if profile else opened)
