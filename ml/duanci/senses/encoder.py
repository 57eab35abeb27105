"""Turn words in context, and labels, into unit vectors. One pass serves a whole sentence."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from duanci.segmentation.head import Floats
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Indices, to_cells
from duanci.text.folding import Codes, fold
from duanci.text.windows import find_windows, for_each_batch

WINDOW, MARGIN = 62, 12  # in characters; a meaning rarely hangs on anything further away
WIDTH = 256


class Encoder(Protocol):
    def embed(self, text: str, spans: Indices) -> Floats:
        """`spans` is [words, 2], in code points; the result is [words, width]."""

    def embed_labels(self, labels: Sequence[str]) -> Floats: ...


class WordEncoder:
    """`encode` maps ids [windows, tokens] to terms [windows, tokens, WIDTH], which words sum."""

    def __init__(
        self, encode: Callable[[Indices], Floats], vocabulary: Vocabulary, threads: int = 1
    ) -> None:
        self._encode, self._vocabulary, self._threads = encode, vocabulary, threads

    def embed(self, text: str, spans: Indices) -> Floats:
        cells = to_cells(text)
        starts = cells.offsets.searchsorted(spans[:, 0], "right") - 1
        windows = find_windows(cells, WINDOW, MARGIN)
        owners = windows[:, 2].searchsorted(starts, "right") - 1
        ends = cells.offsets.searchsorted(spans[:, 1])
        return self._pool(cells.codes, windows[owners, :2], starts, ends)

    def embed_labels(self, labels: Sequence[str]) -> Floats:
        lengths = np.array([len(label) for label in labels], np.int64)
        starts = lengths.cumsum() - lengths
        windows = np.stack([starts, starts + lengths.clip(max=WINDOW)], 1)
        return self._pool(fold("".join(labels)), windows, *windows.T)

    def _pool(self, codes: Codes, windows: Indices, starts: Indices, ends: Indices) -> Floats:
        """`windows` has a row for each word; each distinct one is read once."""
        vectors = np.empty((len(starts), WIDTH), np.float32)
        lengths = windows[:, 1] - windows[:, 0]
        _, firsts, owners = np.unique(
            windows[:, 0] * (WINDOW + 1) + lengths, return_index=True, return_inverse=True
        )
        order = owners.argsort(kind="stable")
        words_of = np.split(order, np.bincount(owners).cumsum()[:-1])

        def pool_batch(batch: Indices) -> None:
            chosen = windows[firsts[batch]]
            terms = self._encode(self._vocabulary.encode(codes, chosen))[:, 1:-1]
            for window, (start, stop), row in zip(batch, chosen, terms, strict=True):
                words, places = words_of[window], np.arange(start, stop)
                vectors[words] = (
                    (starts[words, None] <= places) & (places < ends[words, None])
                ) @ row

        for_each_batch(pool_batch, lengths[firsts], self._threads)
        return normalised(vectors)


def normalised(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
