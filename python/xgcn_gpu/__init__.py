"""Node embeddings and link recommendations from an edge list, on any GPU.

>>> model = xgcn_gpu.train("follows.csv", seed=0)
>>> model.recommend(["alice"], k=10)
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._native import DeviceError, __version__

if TYPE_CHECKING:
    from ._classify import Classification, classify
    from ._model import Model, load
    from ._training import train
    from ._work import devices

__all__ = [
    "Classification",
    "DeviceError",
    "Model",
    "__version__",
    "classify",
    "devices",
    "load",
    "train",
]

# The command starts from this package too, and should not wait for pandas to load.
_HOMES = {
    "Classification": "_classify",
    "classify": "_classify",
    "Model": "_model",
    "load": "_model",
    "train": "_training",
    "devices": "_work",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
