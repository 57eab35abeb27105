"""Score a lattice with an encoder and the span head."""

from collections.abc import Callable, Mapping

import numpy as np

from duanci.dictionary.trie import Trie
from duanci.segmentation.decoder import log_softmax_by_start
from duanci.segmentation.head import Floats, Head
from duanci.segmentation.lattice import Lattice, Scores, build_lattice
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.cells import Cells, Indices
from duanci.text.windows import find_windows, for_each_batch


class SpanScorer:
    """`encode` maps ids [windows, tokens] to head terms [windows, tokens, columns].

    The columns are the start and end terms of the span head, then those of the name head.
    A `local` model was trained position by position, so its scores are normalised that way.
    """

    def __init__(
        self,
        encode: Callable[[Indices], Floats],
        vocabulary: Vocabulary,
        heads: Mapping[str, Floats],
        local: bool,
        threads: int = 1,
    ) -> None:
        self._encode, self._vocabulary = encode, vocabulary
        self._local, self._threads = local, threads
        self._words = Head.from_state(heads, "span_head")
        finds_names = "name_head.mlp.0.bias" in heads
        self._names = Head.from_state(heads, "name_head") if finds_names else None

    def weigh(self, cells: Cells, headwords: Trie, names: bool = True) -> tuple[Lattice, Scores]:
        lattice = build_lattice(cells, headwords, names and self._names is not None)
        scores = np.zeros(len(lattice.starts), np.float32)
        chosen = _with_a_choice(find_windows(cells), lattice)

        def score_batch(batch: Indices) -> None:
            windows = chosen[batch]
            terms = self._encode(self._vocabulary.encode(cells.codes, windows))
            self._words.score(terms, 0, windows, lattice, False, scores)
            if self._names:
                self._names.score(
                    terms, 2 * len(self._words.weights), windows, lattice, True, scores
                )

        for_each_batch(score_batch, chosen[:, 1] - chosen[:, 0], self._threads)
        return lattice, log_softmax_by_start(lattice, scores) if self._local else scores


def _with_a_choice(windows: Indices, lattice: Lattice) -> Indices:
    """Drop the windows in which no two edges share a start."""
    forks = lattice.starts[1:][lattice.starts[1:] == lattice.starts[:-1]]
    return windows[forks.searchsorted(windows[:, 0]) < forks.searchsorted(windows[:, 1])]
