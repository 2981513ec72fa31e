"""The jobs on edge lists that need no device."""

from datetime import date
from functools import partial
from typing import Any

from . import _native, _work
from ._input import Reading, StrPath, read, source
from ._settings import given_settings


def inspect(edges: Any, *, config: StrPath | None = None, **settings: Any) -> dict[str, Any]:
    """What is read from `edges`, and the device memory that training needs.

    The arguments are as for `train`.
    """
    reading = Reading.take(settings)
    graph = source(edges, reading)
    given = given_settings(config, settings)
    listener = _work.Listener()
    return _work.run(partial(_native.inspect, listener, graph, reading, given), listener=listener)


def split(
    edges: Any,
    out: StrPath,
    *,
    valid: int | None = None,
    test: int | None = None,
    at: date | str | float | None = None,
    last: int | None = None,
    any_edge: bool = False,
    negatives: bool | int = False,
    seed: int = 0,
    force: bool = False,
    **reading: Any,
) -> dict[str, Any]:
    """Writes train.txt, valid.txt and test.txt into the folder `out`. Returns their sizes.

    `valid` and `test` are the edges to hold out; by default, as many as `train` would. In place of
    `test`, `at` holds out the links made at that time or later, and `last` that many of each
    source's last links. With `any_edge`, random edges are held out, even the last of a node.
    `negatives` writes that many pairs that are not links to negatives.txt, or if it is True, as
    many as there are test edges. `edges` and `reading` are as for `train`.
    """
    graph, options = read(edges, reading)
    listener = _work.Listener()
    job = partial(
        _native.split,
        listener,
        graph,
        options,
        valid=valid,
        test=test,
        at=None if at is None else str(at),
        last=last,
        any_edge=any_edge,
        negatives=negatives is not False,
        negative_count=None if isinstance(negatives, bool) else negatives,
        seed=seed,
        out=out,
        force=force,
    )
    return _work.run(job, listener=listener)


def pack(edges: Any, out: StrPath, *, force: bool = False, **reading: Any) -> dict[str, Any]:
    """Saves the parsed graph in a file that opens far faster. Returns what was read."""
    graph, options = read(edges, reading)
    listener = _work.Listener()
    job = partial(_native.pack, listener, graph, options, out=out, force=force)
    return _work.run(job, listener=listener)


def generate(
    out: StrPath,
    *,
    nodes: int,
    edges: int,
    directed: bool = False,
    names: bool = False,
    seed: int = 0,
    force: bool = False,
) -> None:
    """Writes a synthetic social graph. With `names`, ids are like `amber-otter`."""
    job = partial(
        _native.generate,
        _work.Listener(),
        nodes=nodes,
        edges=edges,
        directed=directed,
        names=names,
        seed=seed,
        out=out,
        force=force,
    )
    _work.run(job)
