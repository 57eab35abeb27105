"""One token for each cell."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from duanci.errors import DuanciError, blaming
from duanci.text.cells import Indices
from duanci.text.folding import Codes

PAD, UNK, CLS, SEP = 0, 100, 101, 102
FIXED_IDS = {PAD: "[PAD]", UNK: "[UNK]", CLS: "[CLS]", SEP: "[SEP]"}


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        characters = {ord(token): i for i, token in enumerate(tokens) if len(token) == 1}
        # The last slot stands for every higher code.
        self._ids = np.full(max(characters, default=0) + 2, UNK, np.int64)
        self._ids[list(characters)] = list(characters.values())

    @classmethod
    def read(cls, path: Path) -> "Vocabulary":
        with blaming(path, "the model needs a BERT-style vocab.txt"):
            # Not splitlines(): BERT's Chinese vocabulary has U+2028 as a token.
            tokens = path.read_text("utf-8").removesuffix("\n").split("\n")
        if any(tokens[i : i + 1] != [token] for i, token in FIXED_IDS.items()):
            raise DuanciError(
                f"{path}: the app needs the ids {FIXED_IDS}; use a Chinese BERT vocabulary"
            )
        return cls(tokens)

    def write(self, path: Path) -> None:
        path.write_text("".join(token + "\n" for token in self.tokens), "utf-8", newline="\n")

    def ids(self, codes: Codes) -> Indices:
        return self._ids.take(codes, mode="clip")

    def encode(self, codes: Codes, windows: Indices, tokens: int = 0) -> Indices:
        """[windows, tokens or more]: [CLS], the window's cells, [SEP], then padding."""
        lengths = windows[:, 1] - windows[:, 0]
        steps = np.arange(max(lengths.max(), tokens - 2))
        read = self.ids(codes.take(windows[:, :1] + steps, mode="clip"))
        ids = np.full((len(windows), len(steps) + 2), PAD, np.int64)
        ids[:, 0] = CLS
        ids[:, 1:-1] = np.where(steps < lengths[:, None], read, PAD)
        ids[np.arange(len(windows)), lengths + 1] = SEP
        return ids
