"""A trained model."""

from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native, _work
from ._ids import NodeIds
from ._input import Reading, StrPath, feature_sources, id_texts, read, source


class Model:
    """A graph with what was learnt from it. `train` and `load` make one."""

    def __init__(
        self, run: _native.Run, device: _work.DeviceChoice, opened: _native.Device | None = None
    ) -> None:
        self._run, self._choice, self._opened = run, device, opened
        self._about = run.describe()

    def __repr__(self) -> str:
        size = "{nodes} nodes, {edges} edges, {kind}".format(**self._about)
        return f"<xgcn_gpu.Model {self.record['settings']['model']}: {size}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model is not pickled; use its save, and xgcn_gpu.load")

    @property
    def kind(self) -> str:
        """The graph is "directed", "undirected" or "bipartite"."""
        return self._about["kind"]

    @property
    def first_target(self) -> int:
        """A bipartite graph lists its sources first, and its targets from this row. Else 0."""
        return self._about["first_target"]

    @property
    def record(self) -> dict[str, Any]:
        """The `settings`, the `valid` and `test` metrics, the `baselines` and the `history`."""
        return self._about["record"]

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The id of each row of the embeddings. Integer ids are integers."""
        ids = self._ids.all.to_numpy(copy=True)
        ids.flags.writeable = False
        return ids

    @cached_property
    def embeddings(self) -> NDArray[np.float32]:
        """A float32 row for each of `ids`. Where a node has two vectors, its source vector."""
        return self._vectors(of_targets=False)

    @property
    def source_embeddings(self) -> NDArray[np.float32]:
        """Another name for `embeddings`."""
        return self.embeddings

    @cached_property
    def target_embeddings(self) -> NDArray[np.float32]:
        """A link's score without the second stage is `embeddings[s] @ target_embeddings[t]`."""
        return self._vectors(of_targets=True)

    def recommend(
        self,
        nodes: Any = None,
        k: int = 10,
        *,
        rerank: bool = True,
        explain: bool = False,
        allow: Iterable[Any] | None = None,
        bar: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """The `k` best new links of one id, of several, or by default of every source.

        The columns are `source`, `rank`, `target`, `score` and `shared`, the count of shared
        neighbours. `explain` adds `because`, up to three of those. `rerank=False` ranks by the
        embeddings alone. Only the ids in `allow` are offered, and never those in `bar`.

        Raises:
            KeyError: An id is not a source in the graph.
        """
        choices = {"k": positive(k), "rerank": rerank, "explain": explain}
        listed = {"allow": allow, "bar": bar}
        texts = {name: None if ids is None else id_texts(ids) for name, ids in listed.items()}
        sources = None if nodes is None else self._sources(nodes)
        device, listener = self._device(), _work.Listener()
        counts, scores, named = _work.run(
            lambda: self._run.recommend(device, sources, choices | texts, listener),
            device.cancel,
            listener,
        )
        source_node, rank, target, shared = counts.reshape(-1, 4).T.astype(np.int64)
        columns = {
            "source": self._ids.sources.take(source_node),
            "rank": rank,
            "target": self._ids.targets.take(target - self.first_target),
            "score": scores,
            "shared": shared,
        }
        if explain:
            columns["because"] = pd.Series([self.ids[row].tolist() for row in named], dtype=object)
        return pd.DataFrame(columns, copy=False)

    def evaluate(
        self, edges: Any, k: int | Iterable[int] = (), *, rerank: bool = True, **reading: Any
    ) -> dict[str, Any]:
        """`recall@K` and `ndcg@K` on held-out edges, at 20, 50, 100 and each `k`.

        `recall_margin@K` and `ndcg_margin@K` are half the width of their 95% intervals.
        `coverage@K` is the share of the targets that the lists show, and `popular@K` the share of
        the lists that goes to the most linked 1% of the targets.

        `edges` and `reading` are as for `train`.
        """
        test, options = read(edges, reading)
        device = self._device()
        listener = _work.Listener()
        job = partial(
            self._run.evaluate, device, listener, test, options, cuts=cuts(k), rerank=rerank
        )
        return _work.run(job, device.cancel, listener)

    def score(self, pairs: Any, *, rerank: bool = True, **reading: Any) -> NDArray[np.float32]:
        """The score of each pair, in order. NaN unless it is two different nodes of the graph."""
        scores, _ = self._score(pairs, None, [], rerank, reading)
        return scores

    def score_metrics(
        self,
        pairs: Any,
        negatives: Any = None,
        k: int | Iterable[int] = (1, 10, 20, 50, 100),
        *,
        rerank: bool = True,
        **reading: Any,
    ) -> dict[str, Any]:
        """`auc`, `hits@K` and `mrr`: how well the scores tell links from pairs that are not.

        `pairs` are links, unless a column of labels says otherwise. `negatives` are not.
        """
        _, metrics = self._score(pairs, negatives, cuts(k), rerank, reading)
        if metrics is None:
            raise ValueError(
                "metrics need links and other pairs; pass negatives, or label the pairs"
            )
        return metrics

    def update(
        self,
        edges: Any = None,
        *,
        features: Any = None,
        source_features: Any = None,
        target_features: Any = None,
        **reading: Any,
    ) -> "Model":
        """A new model with these edges or features too, without training. They may name new nodes.

        Features come as for `train`, with the columns that the model was trained on.
        """
        new, options = (None, Reading()) if edges is None else read(edges, reading)
        if edges is None and reading:
            raise TypeError(f"there are no edges for {', '.join(reading)} to apply to")
        tables = feature_sources(features, source_features, target_features)
        listener = _work.Listener()
        job = partial(self._run.update, listener, new, tables, options)
        updated = _work.run(job, listener=listener)
        return Model(updated, self._choice, self._opened)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes a run folder, which `load` and the command both open."""
        _work.run(lambda: self._run.save(path, force))

    def export(self, path: StrPath, *, force: bool = False) -> dict[str, Path]:
        """Writes the embeddings as .npy, .parquet, .tsv, .csv or .w2v. Returns what is where."""
        return {holds: file for file, holds in _work.run(lambda: self._run.export(path, force))}

    def report(self, path: StrPath, *, force: bool = False, title: str | None = None) -> None:
        """Writes one self-contained HTML page."""
        device, heading = self._device(), title or Path(path).stem
        _work.run(lambda: self._run.report(device, path, force, heading), device.cancel)

    @cached_property
    def _ids(self) -> NodeIds:
        return NodeIds(*self._run.ids())

    def _score(
        self, pairs: Any, negatives: Any, lengths: list[int], rerank: bool, reading: dict[str, Any]
    ) -> tuple[NDArray[np.float32], dict[str, Any] | None]:
        wanted, options = read(pairs, reading)
        others = None if negatives is None else source(negatives, options)
        device = self._device()
        listener = _work.Listener(stacklevel=3)
        job = partial(
            self._run.score, device, listener, wanted, others, options, cuts=lengths, rerank=rerank
        )
        return _work.run(job, device.cancel, listener)

    def _vectors(self, of_targets: bool) -> NDArray[np.float32]:
        return self._run.vectors(of_targets).reshape(self._about["nodes"], -1)

    def _sources(self, nodes: Any) -> list[int]:
        texts = list(dict.fromkeys(id_texts(nodes)))
        found = self._run.sources(texts)
        if unknown := [text for text, node in zip(texts, found, strict=True) if node is None]:
            more = f", nor are {len(unknown) - 1} more" if len(unknown) > 1 else ""
            raise KeyError(f"{unknown[0]} is not a source in the graph{more}")
        return [node for node in found if node is not None]

    def _device(self) -> _native.Device:
        _work.check_process()
        if self._opened is None or not self._opened.is_usable():
            self._opened = self._choice.open()
        return self._opened


def positive(k: int) -> int:
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    return k


def cuts(k: int | Iterable[int]) -> list[int]:
    return [positive(cut) for cut in (k if isinstance(k, Iterable) else [k])]


def load(
    path: StrPath, *, device: str | int | None = None, gpu_memory: str | int | None = None
) -> Model:
    """Opens a run folder that `Model.save` or the command wrote."""
    return Model(_work.run(lambda: _native.Run.load(path)), _work.DeviceChoice(device, gpu_memory))
