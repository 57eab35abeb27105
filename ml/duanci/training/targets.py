"""Which edges of a lattice agree with a gold segmentation."""

from collections.abc import Sequence

import numpy as np

from duanci.evaluation.sentences import Sentence
from duanci.segmentation.lattice import Lattice
from duanci.text.cells import JOINED, Cells, Flags


def agreeing_edges(cells: Cells, lattice: Lattice, gold: Sequence[Sentence], exact: int) -> Flags:
    """`cells` holds the sentences, each followed by a line feed. Some path always agrees.

    An unknown stretch, or a gold word that the lattice lacks, may be cut in any way. The first
    `exact` sentences are in the reader's standard. The rest come from treebanks, which cut finer
    than we do: their words may merge into a headword or a name, and only a proper noun has to be
    read as a name.
    """
    words = [word for sentence in gold for word in (*sentence.words, "\n")]
    is_proper = np.array([i in s.names for s in gold for i in range(len(s.words) + 1)])
    is_unknown = np.array([i in s.unknown for s in gold for i in range(len(s.words) + 1)])
    word_ends = np.cumsum([len(word) for word in words])
    places = word_ends.searchsorted(cells.offsets[:-1], "right")
    proper, unknown = is_proper[places], is_unknown[places]  # [cells]
    is_cut = np.isin(cells.offsets, word_ends) & (cells.gaps != JOINED)  # [gaps]
    is_cut[0] = True

    starts, ends, is_name = lattice
    loose = cells.offsets[starts] >= sum(len(sentence.text) + 1 for sentence in gold[:exact])
    word_at = np.cumsum(is_cut[:-1])  # [cells] the number of each cell's gold word
    within = word_at[starts] == word_at[ends - 1]
    aligned = is_cut[starts] & is_cut[ends]
    whole = within & aligned & (~is_name | proper[starts] | ~loose)
    pieces = within & ~is_name & ~np.isin(word_at[starts], word_at[starts[whole]])
    # A name is proper nouns throughout, but for a last character such as 镇.
    common = np.concatenate([[0], np.cumsum(~proper)])
    merged = loose & aligned & ~within & (~is_name | (common[ends - 1] == common[starts]))
    return np.asarray(whole | pieces | merged | (within & unknown[starts]))
