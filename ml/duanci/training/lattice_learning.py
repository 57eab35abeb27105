"""A perceptron that learns to choose among the dictionary's words, as zh-fast has to."""

from typing import Any

import numpy as np
from numba import njit

from duanci.dictionary.trie import Trie
from duanci.litsea.examples import Lines, Rows
from duanci.litsea.learning import Perceptron, Table, total, update
from duanci.segmentation.decoder import find_best_path
from duanci.segmentation.lattice import build_lattice
from duanci.segmentation.perceptron import WORD_COST
from duanci.text.cells import Indices, to_cells
from duanci.text.folding import to_text
from duanci.text.hash_table import Keys

BARE_SHARE = 0.5  # Each gap is also learned alone, so that the file runs bare and finds names.
LATTICE_RATES = {"cc": 2, "c": 0.5, "cy": 0, "other": 0.05}


class LatticePerceptron(Perceptron):
    """Most gaps are settled by the dictionary, so it spends its weights on those that are not."""

    def __init__(self, headwords: Trie, *settings: Any) -> None:
        super().__init__(*settings)
        self._headwords = headwords

    def _visit(self, rows: Rows, table: Table) -> int:
        if rows.lines is None:
            return super()._visit(rows, table)
        cells = to_cells(to_text(rows.lines.codes))
        starts, ends, _ = build_lattice(cells, self._headwords, names=False)
        settings = self._bias, self._step, self._margin, self._visits, WORD_COST, BARE_SHARE
        return _visit(
            rows.keys, rows.lines, cells.offsets[starts], cells.offsets[ends], table, *settings
        )


@njit(cache=True)
def _visit(
    rows: Keys,
    lines: Lines,
    starts: Indices,
    ends: Indices,
    table: Table,
    bias: float,
    step: float,
    margin: float,
    visits: int,
    word_cost: float,
    bare_share: float,
) -> int:
    signs, scores = 2.0 * lines.is_cut - 1, np.zeros(len(lines.is_cut))
    # A gap within a gold word that the lattice lacks may be cut or not.
    matters, cuts_so_far = lines.is_cut.copy(), np.cumsum(lines.is_cut)
    for edge, start in enumerate(starts):
        end = ends[edge]
        if lines.is_cut[start] and lines.is_cut[end] and cuts_so_far[end] == cuts_so_far[start] + 1:
            matters[start:end] = True

    added = row = start = 0
    for stop in lines.stops:
        first, last = np.searchsorted(starts, start), np.searchsorted(starts, stop)
        for gap in range(start + 1, stop):
            scores[gap] = bias + total(rows[row + gap - start - 1], table)
        chosen = np.zeros(stop - start + 1, np.bool_)
        if first < last:  # The best path, once every wrong decision is favoured by the margin.
            own = starts[first:last]
            weights = scores[own] - word_cost - margin * signs[own] * matters[own]
            chosen[
                find_best_path(own - start, np.minimum(ends[first:last], stop) - start, weights)
            ] = True
        for gap in range(start + 1, stop):
            share = bare_share * (signs[gap] * scores[gap] <= bare_share * margin)
            share += matters[gap] and chosen[gap - start] != lines.is_cut[gap]
            if share:
                added += update(rows[row], table, share * signs[gap] * step, visits + row)
            row += 1
        start = stop + 1
    return added
