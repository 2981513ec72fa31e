"""Edges and features, as a path or as a table whose columns Rust can take whole."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SAMPLE_ROWS = 1000
SAMPLE_COLUMNS = 256

StrPath = str | os.PathLike[str]
# Integers, reals, or codes into distinct texts with whether those spell integers.
Column: TypeAlias = (
    NDArray[np.int64] | NDArray[np.floating] | tuple[NDArray[np.int64], list[str], bool]
)


@dataclass
class Table:
    name: str
    header: list[str]
    column: Callable[[int], Column]
    kind: str | None = None
    nodes: Column | None = None
    matrix_shape: tuple[int, int] | None = None
    sample: list[list[str]] | None = None


Source = StrPath | Table


@dataclass
class Reading:
    """How edges are read. Whatever is left out follows from the data."""

    kind: str | None = None
    format: str | None = None
    separator: str | None = None
    header: bool | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    time_column: str | None = None
    label_column: str | None = None
    list_separator: str | None = None
    min_weight: float | None = None
    every_row: bool | None = None
    ignore_times: bool | None = None
    day_first: bool | None = None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "Reading":
        """Takes its own keys out of `options`."""
        own = {field.name: options.pop(field.name, None) for field in fields(cls)}
        for key, value in own.items():
            # Python counts columns from 0, and the readers from 1.
            if key.endswith("_column") and isinstance(value, int | np.integer):
                own[key] = str(value + 1)
        return cls(**own)


def read(edges: Any, options: dict[str, Any]) -> tuple[Source, Reading]:
    reading = Reading.take(options)
    if options:
        raise TypeError(f"unexpected keyword argument {next(iter(options))!r}")
    return source(edges, reading), reading


def source(edges: Any, reading: Reading) -> Source:
    if isinstance(edges, str | os.PathLike):
        return edges
    if (frame := as_frame(edges)) is not None:
        return of_edges(frame)
    if is_sparse(edges):
        return of_matrix(edges)
    if "networkx" in sys.modules and isinstance(edges, sys.modules["networkx"].Graph):
        return of_networkx(edges, reading)
    if hasattr(edges, "edge_index"):
        table = of_array(edges.edge_index, reading)
        table.nodes = np.arange(edges.num_nodes, dtype=np.int64)
        return table
    return of_array(edges, reading)


def features_source(features: Any) -> Source:
    if isinstance(features, str | os.PathLike):
        return features
    if (frame := as_frame(features)) is None:
        return of_matrix(features.detach().cpu() if hasattr(features, "detach") else features)
    # As in its CSV file, an index without a name is a first column without one.
    if isinstance(features, pd.DataFrame) and frame.index.names == [None]:
        frame = frame.reset_index(names="")
    return of_frame(frame, "the features")


@dataclass
class FeatureSources:
    nodes: Source | None
    sources: Source | None
    targets: Source | None


def feature_sources(nodes: Any, sources: Any, targets: Any) -> FeatureSources:
    given = (nodes, sources, targets)
    return FeatureSources(*(None if table is None else features_source(table) for table in given))


def as_frame(table: Any) -> pd.DataFrame | None:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series) or not hasattr(table, "__arrow_c_stream__"):
        return None
    import pyarrow as pa

    return pa.table(table).to_pandas(types_mapper=pd.ArrowDtype)


def is_sparse(matrix: Any) -> bool:
    # A library that is not loaded cannot have made the object.
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(matrix)


def of_matrix(matrix: Any) -> Table:
    matrix = matrix.tocoo() if is_sparse(matrix) else np.asarray(matrix)
    if matrix.ndim != 2:
        raise ValueError(
            "numbers for the nodes come as a path, a table, or a matrix with a row for each"
        )
    if is_sparse(matrix):
        parts = (matrix.row, matrix.col, matrix.data)
    else:
        parts = (*(places := matrix.nonzero()), matrix[places])
    header = ["row", "column", "value"]
    return Table("the matrix", header, lambda at: column(parts[at]), matrix_shape=matrix.shape)


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index with a name is a column, as it is in the frame's Parquet file."""
    is_named = all(level is not None and level not in frame.columns for level in frame.index.names)
    return frame.reset_index() if is_named else frame


def of_frame(frame: pd.DataFrame, name: str) -> Table:
    frame = with_named_index(frame)
    header = [str(label) for label in frame.columns]
    return Table(name, header, lambda at: column(frame.iloc[:, at]))


def of_edges(frame: pd.DataFrame, name: str = "the data frame") -> Table:
    """With a sample of its rows, by which the reader finds the columns that it needs."""
    frame = with_named_index(frame)
    table = of_frame(frame, name)
    sample = frame.iloc[:: max(len(frame) // SAMPLE_ROWS, 1), :SAMPLE_COLUMNS]
    columns = [sample.iloc[:, at].astype(object) for at in range(sample.shape[1])]
    texts = [[as_text(cell) for cell in cells.where(cells.notna(), "")] for cells in columns]
    table.sample = [list(row) for row in zip(*texts, strict=True)]
    return table


def as_text(cell: Any) -> str:
    """A list of ids is written as JSON, which `list_separator=","` reads."""
    if isinstance(cell, list | set | np.ndarray):
        return json.dumps([str(id) for id in cell], ensure_ascii=False)
    return str(cell)


def are_columns(outer: Any, inner: list[Any], reading: Reading) -> bool:
    """Whether two sequences are the sources and the targets, and not two rows of edges."""
    first = inner[0]
    if isinstance(first, pd.Series | pd.Index) or len(first) == 1:
        return True
    if isinstance(outer, tuple) and not isinstance(first, tuple):
        return True
    if len(first) == 2 and not isinstance(outer, tuple) and isinstance(first, tuple | list):
        return False
    if len(first) > 2 and (reading.weight_column or reading.time_column or reading.label_column):
        return False
    if 2 <= len(first) <= 4:
        raise ValueError(
            "two short sequences could be two edges, or sources and targets; "
            "pass a list of pairs, a tuple of two lists, or a data frame"
        )
    return True


def of_sequences(edges: Any, reading: Reading) -> Table:
    if not isinstance(edges, Iterable) or isinstance(edges, dict | bytes):
        raise TypeError(f"edges cannot come as {type(edges).__name__}; see help(train)")
    rows = list(edges)
    if any(isinstance(row, str) or not isinstance(row, Iterable) for row in rows):
        raise TypeError("a list of edges holds a (source, target) pair for each")
    if len(rows) != 2:
        return of_edges(pd.DataFrame(rows), "the list")
    sequences = [row.tolist() if hasattr(row, "tolist") else list(row) for row in rows]
    if are_columns(edges, rows, reading):
        frame = pd.DataFrame({"source": sequences[0], "target": sequences[1]})
    else:
        frame = pd.DataFrame(sequences)
    return of_edges(frame, "the list")


def of_array(edges: Any, reading: Reading) -> Table:
    is_tensor = hasattr(edges, "cpu")
    if is_tensor:
        edges = edges.cpu().numpy()
    elif not isinstance(edges, np.ndarray):
        return of_sequences(edges, reading)
    if edges.ndim != 2 or 2 not in edges.shape:
        raise ValueError(
            f"an array of edges has the shape (n, 2) or (2, n), not {edges.shape}; "
            "pass a data frame for more columns, and a SciPy sparse matrix for an adjacency matrix"
        )
    ends = edges if edges.shape[1] != 2 or (is_tensor and len(edges) == 2) else edges.T
    return Table("the array", ["source", "target"], lambda at: column(ends[at]))


def of_networkx(graph: Any, reading: Reading) -> Table:
    if reading.kind == "bipartite" and not graph.is_directed():
        raise ValueError("a bipartite networkx graph has to be a DiGraph from sources to targets")
    table = of_edges(sys.modules["networkx"].to_pandas_edgelist(graph), "the networkx graph")
    table.kind = "directed" if graph.is_directed() else "undirected"
    table.nodes = column(pd.Series(list(graph), name="node"))
    return table


def column(values: Any) -> Column:
    series = pd.Series(values, copy=False)
    kind = series.dtype.kind
    if kind == "M":
        since_1970 = pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC")
        return since_1970.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if kind in "biu" and not series.hasnans and not (kind == "u" and series.max() >= 2**63):
        return series.to_numpy(np.int64)
    if kind == "f" and series.dtype.itemsize == 4:
        return series.to_numpy(np.float32, na_value=np.nan)
    if kind in "biuf" and (kind == "f" or series.hasnans):
        return series.to_numpy(np.float64, na_value=np.nan)
    if isinstance(next(iter(series.head(SAMPLE_ROWS).dropna()), None), list | set | np.ndarray):
        series = series.astype(object).map(as_text, na_action="ignore")
    codes, distinct = pd.factorize(series)
    distinct = distinct.tolist()
    holds = pd.api.types.infer_dtype(distinct)
    if holds in ("floating", "mixed-integer-float"):
        return series.to_numpy(np.float64, na_value=np.nan)
    if holds.startswith("mixed") or holds == "bytes":
        raise ValueError(
            f"{series.name or 'a column'} holds more than integers alone or text alone; "
            "convert its values with str"
        )
    return codes.astype(np.int64), list(map(str, distinct)), holds == "integer"


def id_texts(ids: Any) -> list[str]:
    """One id or many, as the texts that Rust knows them by."""
    if hasattr(ids, "to_pylist") and not hasattr(ids, "columns"):
        ids = ids.to_pylist()
    if hasattr(ids, "columns") and (frame := as_frame(ids)) is not None:
        if frame.shape[1] != 1:
            raise TypeError("ids come as one column, not as a whole table; pick the column")
        ids = frame.iloc[:, 0]
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    if isinstance(ids, Mapping):
        raise TypeError("ids come as a list, not as a dict; pass its keys or its values")
    ids = [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)
    if any(isinstance(id, Iterable) and not isinstance(id, str) for id in ids):
        raise TypeError("ids come as a flat list, not as pairs or rows")
    # A row of a data frame that also has scores turns its integers into floats.
    return [str(int(id) if isinstance(id, float) and id.is_integer() else id) for id in ids]
