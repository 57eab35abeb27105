"""Score and time the other languages beside litsea and AttaCut: benchmark_languages.py DATA"""

import sys
from functools import partial
from pathlib import Path

import litsea
import torch
from attacut import Tokenizer
from benchmark_speed import NOVELS, Work, each, race

import duanci
from duanci.evaluation.corpora import read_corpus
from duanci.evaluation.metrics import compare, judge
from duanci.loading import SHIPPED, TREEBANK_MODELS
from duanci.text.reading import read_lines

TESTS = {
    "zh": "chinese_gsd_test_pos.txt",
    "ja": "japanese_gsd_test_pos.txt",
    "ko": "korean_gsd_test_pos_spaced.tsv",
    "en": "english_ewt_test_pos_spaced.tsv",
}
THAI_TESTS = ("th_tud-ud-test.conllu*", "wisesight-1000.txt*")


def score_treebank_models(data: Path) -> None:
    tests = [(name, data / "litsea/resources/eval" / TESTS[name[:2]]) for name in TREEBANK_MODELS]
    for name, path in [*tests, ("zh-pos", next(data.glob("zh/zh_gsdsimp-ud-test*")))]:
        figures = judge(duanci.load(name), read_corpus([path]), set()).figures()
        row = SHIPPED[name].stat().st_size, figures["word_f1"], figures.get("tagged_f1", "")
        print(name, path.name, *row, sep=" | ")


def time_taggers(checkout: Path) -> None:
    files = [(language, SHIPPED[f"{language[:2].replace('ch', 'zh')}-pos"]) for language in NOVELS]
    files += [(name, checkout / f"models/{name}_pos.model") for name in ("korean", "english")]
    for language, path in files:
        lines = [*filter(None, read_lines(checkout / f"resources/{NOVELS[language]}.txt"))]
        ours, theirs = duanci.load(path, language=language), litsea.Segmenter.open(language, path)
        rivals: dict[str, Work] = {
            "litsea segment_with_pos_batch": partial(theirs.segment_with_pos_batch, lines),
            "tag_batch": partial(ours.tag_batch, lines),
        }
        race(path.name, lines, 7, {**rivals, "tokens": each(ours.tokens, lines)})


def race_thai(folder: Path) -> None:
    torch.set_num_threads(1)
    ours, theirs = duanci.load("th"), Tokenizer("attacut-sc").tokenize
    for pattern in THAI_TESTS:
        gold = read_corpus([*folder.glob(pattern)], language="th")
        texts = [sentence.text for sentence in gold]
        for name, words in ("th", ours.segment_batch(texts)), ("AttaCut-SC", [*map(theirs, texts)]):
            print(name, pattern, compare(gold, words, set(), False).figures()["word_f1"], sep=" | ")
        rivals = {"AttaCut-SC": each(theirs, texts), "segment": each(ours.segment, texts)}
        race(pattern, texts, 3, {**rivals, "segment_batch": partial(ours.segment_batch, texts)})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    score_treebank_models(Path(sys.argv[1]))
    time_taggers(Path(sys.argv[1], "litsea"))
    race_thai(Path(sys.argv[1], "th"))
