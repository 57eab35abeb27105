"""Words and lattices as tables, for a notebook."""

from collections.abc import Iterable
from html import escape

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import headword_trie
from duanci.loading import DEFAULT_MODEL, load_scorer
from duanci.segmentation.decoder import marginals
from duanci.senses.words import Word
from duanci.text.cells import to_cells

LEAST_NAME_SHARE = 0.001  # Nearly any short span is a candidate name.


class Html(str):
    def _repr_html_(self) -> str:
        return self


def show_words(words: Iterable[Word]) -> Html:
    """A row for each word, with its best meaning."""
    rows = ["<tr><th>Word<th>Pinyin<th>Meaning<th>Score"]
    for word in (word for word in words if word.text.strip()):
        best = "".join(meaning.as_cells() for meaning in word.senses[:1])
        rows.append(f"<tr><td>{escape(word.text)}{best}")
    return Html(f"<table>{''.join(rows)}</table>")


def show_lattice(
    text: str, model: str = DEFAULT_MODEL, dictionary: Dictionary | None = None
) -> Html:
    """Each candidate word over its characters, shaded by its probability."""
    cells = to_cells(text)
    lattice, scores = load_scorer(model).weigh(cells, headword_trie(dictionary or Dictionary()))
    shares = marginals(lattice, scores)[1] if text else scores
    rows: list[tuple[int, str]] = []  # how far each is filled, and its cells
    for start, end, is_name, share in zip(*lattice, shares, strict=True):
        if not is_name or share >= LEAST_NAME_SHARE:
            row = next((i for i, (filled, _) in enumerate(rows) if filled <= start), len(rows))
            filled, before = rows[row] if row < len(rows) else (0, "")
            word = escape(text[cells.offsets[start] : cells.offsets[end]])
            style = (
                f"text-align:center;border:1px solid #999;background:rgba(255,170,0,{share:.2f})"
            )
            cell = f'<td colspan={end - start} style="{style}">{word}<br><small>{share:.0%}</small>'
            rows[row : row + 1] = [(end, before + "<td>" * (start - filled) + cell)]
    return Html(f"<table>{''.join('<tr>' + row for _, row in rows)}</table>")
