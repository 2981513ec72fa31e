"""Ids in the types that they were given in."""

import re

import pandas as pd

INTEGER = re.compile("0|-?[1-9][0-9]*")


def side(texts: list[str], id_type: str) -> pd.Index:
    if id_type == "mixed":
        ids = [int(text) if INTEGER.fullmatch(text) else text for text in texts]
        return pd.Index(ids, dtype=object)
    return pd.Index(list(map(int, texts)) if id_type == "integers" else texts)


class NodeIds:
    def __init__(self, texts: list[str], types: list[str], first_target: int) -> None:
        self.sources = self.all = self.targets = side(texts[first_target:], types[1])
        if first_target:
            self.sources = side(texts[:first_target], types[0])
            # Signed and unsigned integers would meet as floats.
            alike = self.sources.dtype == self.targets.dtype
            self.all = (self.sources if alike else self.sources.astype(object)).append(self.targets)
