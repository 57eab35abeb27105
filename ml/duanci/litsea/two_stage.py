"""litsea's two-stage file: a boundary model, a lexicon of tags, and a tagger for the rest."""

import re
from pathlib import Path
from typing import NamedTuple

from duanci.litsea.files import (
    BoundaryModel,
    ClassModel,
    fault,
    is_two_stage,
    model_lines,
    parse_boundary,
    parse_classes,
    parse_number,
    read_boundary_model,
    write_number,
)

HEADER = "litsea-two-stage v1"
TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
DOMINANCE = 0.99
_MARKERS = ("[params]", "[stage1]", "[lexicon]", "[stage2]")
_TAG_COUNT = re.compile(rf"({'|'.join(TAGS)}):\+?0*([1-9][0-9]{{0,9}})")

Lexicon = dict[str, dict[str, int]]  # each word's tags, with their counts


class TwoStageModel(NamedTuple):
    """A word whose commonest tag has the share `dominance` takes it, whatever its context."""

    boundary: BoundaryModel
    lexicon: Lexicon
    tagger: ClassModel
    dominance: float = DOMINANCE

    def text(self) -> str:
        def listed(counts: dict[str, int]) -> str:
            return ",".join(
                f"{t}:{counts[t]}" for t in sorted(counts, key=lambda t: (-counts[t], t))
            )

        lexicon = "".join(
            f"{word}\t{listed(tags)}\n" for word, tags in sorted(self.lexicon.items())
        )
        dominance = f"dominance\t{write_number(self.dominance)}\n"
        sections = dominance, self.boundary.text(), lexicon, self.tagger.text()
        return HEADER + "\n" + "".join(map("{}\n{}".format, _MARKERS, sections))


def read_any_model(path: Path) -> BoundaryModel | TwoStageModel:
    """One that can segment."""
    lines = model_lines(path)
    return _parse(path, lines) if is_two_stage(lines) else read_boundary_model(path, lines)


def _parse(path: Path, lines: list[str]) -> TwoStageModel:
    if lines[0] != HEADER:
        raise fault(path, 1, f"the version is not {HEADER}")
    places = [number for number, line in enumerate(lines) if line in _MARKERS]
    expected = _MARKERS if lines[1:2] == ["[params]"] else _MARKERS[1:]
    for i, marker in enumerate([*expected, None]):
        place = places[i] if i < len(places) else len(lines) - 1
        if (lines[place] if i < len(places) else None) != marker or places[:1] != [1]:
            raise fault(path, place + 1 if i else 2, f"expected {marker or 'no further marker'}")
    # Each section's lines, and the number of its first.
    *params, stage1, lexicon, stage2 = (
        (lines[start + 1 : stop], start + 2)
        for start, stop in zip(places, [*places[1:], len(lines)], strict=True)
    )
    if stage1[0][-1:] == [""]:
        stage1[0].pop()
    tagger = parse_classes(path, *stage2)
    if unknown := [name for name in tagger.classes if name not in TAGS]:
        raise fault(path, stage2[1], f"the class {unknown[0][:20]!r} is no tag")
    dominance = _parse_params(path, *params[0]) if params else DOMINANCE
    return TwoStageModel(
        parse_boundary(path, *stage1), _parse_lexicon(path, *lexicon), tagger, dominance
    )


def _parse_params(path: Path, lines: list[str], first: int) -> float:
    dominance = DOMINANCE
    for number, line in enumerate(lines, first):
        name, _, value = line.partition("\t")
        if name != "dominance" or number > first:
            raise fault(path, number, "the one parameter is dominance")
        if not 0.5 < (dominance := parse_number(path, number, value)) <= 1:
            raise fault(path, number, "dominance is not over 0.5 and at most 1")
    return dominance


def _parse_lexicon(path: Path, lines: list[str], first: int) -> Lexicon:
    lexicon: Lexicon = {}
    for number, line in enumerate(lines or [""], first):
        word, _, listed = line.partition("\t")
        matches = [_TAG_COUNT.fullmatch(item) for item in listed.split(",")]
        counts = {match[1]: int(match[2]) for match in matches if match}
        if not word or word in lexicon or len(counts) < len(matches) or max(counts.values()) >> 32:
            raise fault(path, number, "not a new word, a tab, then its TAG:count list")
        lexicon[word] = counts
    return lexicon
