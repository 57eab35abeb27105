"""Score models and their peers on the test sets: benchmark_accuracy.py DATA [MODEL...]"""

import logging
import sys
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import jieba
import litsea
import opencc

import duanci
from duanci.dictionary.cedict import Dictionary
from duanci.evaluation.corpora import index_sentences, read_corpus
from duanci.evaluation.metrics import compare, longest_match
from duanci.evaluation.sentences import Sentence
from duanci.loading import SHIPPED
from duanci.text.cells import is_han
from duanci.text.folding import fold
from duanci.text.tokens import cut

READERS_SET = Path(__file__).resolve().parents[1] / "labels/segmentation/test"
FIVE_SETS = {
    "GSDSimp": "zh/zh_gsdsimp-ud-test.conllu*",
    "GSD": "zh/zh_gsd-ud-test.conllu*",
    "HK": "zh/zh_hk-ud-test.conllu*",
    "MSR": "research-only/msr_test_gold.utf8",
    "AS": "research-only/as_testing_gold.utf8",
}
READERS_FIGURES = (
    "exact",
    "over_split",
    "wrong",
    "word_f1",
    "wrong_popups",
    "names_whole",
    "unknown_right",
)
Segment = Callable[[str], list[str]]


def peers(headwords: set[str]) -> dict[str, Segment]:
    jieba.setLogLevel(logging.ERROR)
    to_simplified = opencc.OpenCC("t2s").convert

    def by_jieba(text: str) -> list[str]:
        """jieba reads simplified text best, so it gets that; its cuts go back on the original."""
        simplified = to_simplified(text)
        words = jieba.tokenize(simplified if len(simplified) == len(text) else text)
        return cut(text, [end for _, _, end in words])

    def in_headwords(text: str) -> list[str]:
        parts = (
            longest_match(w, headwords) if is_han(fold(w)).any() else [w] for w in by_jieba(text)
        )
        return [part for word in parts for part in word]

    return {
        "jieba": by_jieba,
        "jieba, cut into headwords": in_headwords,
        "longest match": lambda text: longest_match(text, headwords),
    }


def in_script(gold: list[Sentence], conversion: str) -> list[Sentence]:
    """A sentence whose length would change stays as it is."""
    convert = opencc.OpenCC(conversion).convert
    return [
        s._replace(words=cut(text, accumulate(map(len, s.words))))
        if len(text := convert(s.text)) == len(s.text)
        else s
        for s in gold
    ]


def main(data: Path, models: list[str]) -> None:
    headwords = Dictionary().headwords()
    systems = {model: duanci.load(model).segment for model in models} | peers(headwords)
    systems["zh-fast.model, bare, in litsea"] = litsea.Segmenter.open(
        "zh", SHIPPED["zh-fast"]
    ).segment
    five = {name: read_corpus(sorted(data.glob(pattern))) for name, pattern in FIVE_SETS.items()}
    five = {name: gold for name, gold in five.items() if gold}  # Two are for research only.
    readers = read_corpus([READERS_SET], index_sentences([data / "zh-raw-test"]))
    print(
        "system",
        *five,
        "mean",
        *READERS_FIGURES,
        "exact, simplified",
        "exact, traditional",
        sep=" | ",
    )
    for name, segment in systems.items():
        *public, ours, simplified, traditional = (
            compare(gold, [segment(sentence.text) for sentence in gold], headwords).figures()
            for gold in (
                *five.values(),
                readers,
                in_script(readers, "t2s"),
                in_script(readers, "s2tw"),
            )
        )
        popups = [figures["wrong_popups"] for figures in public]
        row = [*popups, sum(popups) / len(popups), *(ours[key] for key in READERS_FIGURES)]
        row += [simplified["exact"], traditional["exact"]]
        print(name, *(f"{value:.1f}" for value in row), sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["zh", "zh-fast"]) if sys.argv[1:] else sys.exit(
        __doc__
    )
