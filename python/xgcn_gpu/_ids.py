"""Ids in the types that they were given in."""

import pandas as pd


class NodeIds:
    def __init__(self, texts: list[str], integers: list[bool], first_target: int) -> None:
        def side(texts: list[str], integers: bool) -> pd.Index:
            return pd.Index(list(map(int, texts)) if integers else texts)

        self.sources = self.all = self.targets = side(texts[first_target:], integers[1])
        if first_target:
            self.sources = side(texts[:first_target], integers[0])
            # Signed and unsigned integers would meet as floats.
            alike = self.sources.dtype == self.targets.dtype
            self.all = (self.sources if alike else self.sources.astype(object)).append(self.targets)
