"""How high a reader ranks the labelled sense, beside two baselines that ignore the sentence."""

from collections.abc import Sequence
from statistics import fmean

from duanci.errors import DuanciError
from duanci.evaluation.contexts import Context
from duanci.evaluation.readings import Reading
from duanci.senses.reader import Reader

MANY_CLUSTERS = 5
BINS = 10


def compare_senses(gold: Sequence[Context], reader: Reader) -> dict[str, float]:
    """Percentages, but for the counts and MRR.

    `lost` labels name no sense of the dictionary, and `plain` ones a word with one meaning.
    """
    inventory, lost = reader.inventory, 0
    ranks, many, readings, commonest, first, confidences = [], [], [], [], [], []
    for context in gold:
        clusters = [c for c in inventory.shown_for(context.word) if not c.is_trivial]
        right = [c for c in clusters if context.is_shown_by(c.entry.pinyin, c.glosses)]
        lost += not right
        if not right or len(clusters) == 1:
            continue
        start = len(context.before)
        senses = reader.lookup(context.text, start, start + len(context.word)).senses
        ranks.append([context.is_shown_by(s.pinyin, s.glosses) for s in senses].index(True) + 1)
        many += ranks[-1:] * (len(clusters) >= MANY_CLUSTERS)
        readings.append(senses[0].pinyin.lower() == context.pinyin.lower())
        confidences.append(senses[0].score)
        commonest.append(clusters[0] in right)
        entries = inventory.dictionary.lookup(context.word) + [
            cluster.entry for cluster in clusters
        ]
        entry, sense = next((e, s) for e in entries for s in e.senses if not s.is_trivial)
        first.append(any(c.entry.pinyin == entry.pinyin and sense in c.senses for c in right))
    if not ranks:
        raise DuanciError(
            "no label names a sense of an ambiguous word; check the labels and --dictionary"
        )
    shares = {
        "top_1": fmean(rank == 1 for rank in ranks),
        "top_3": fmean(rank <= 3 for rank in ranks),
        "top_3_of_many": fmean(rank <= 3 for rank in many or [1]),
        "reading": fmean(readings),
        "calibration": _calibration_error(confidences, [rank == 1 for rank in ranks]),
        "commonest": fmean(commonest),
        "first_sense": fmean(first),
    }
    counts = {"contexts": len(ranks), "plain": len(gold) - len(ranks) - lost, "lost": lost}
    percentages = {name: round(100 * share, 2) for name, share in shares.items()}
    return counts | percentages | {"mrr": round(fmean(1 / rank for rank in ranks), 3)}


def _calibration_error(confidences: list[float], right: list[bool]) -> float:
    """The mean gap between the top score and how often it is right, over bins of like score."""
    gaps = [0.0] * (BINS + 1)
    for confidence, is_right in zip(confidences, right, strict=True):
        gaps[int(confidence * BINS)] += confidence - is_right
    return sum(map(abs, gaps)) / len(right)


def compare_readings(gold: Sequence[Reading], reader: Reader) -> dict[str, float]:
    right = []
    for reading in gold:
        word = reading.word(reader)
        right.append(bool(word.senses) and reading.is_given_by(word.senses[0].pinyin, word.start))
    return {"contexts": len(right), "reading": round(100 * fmean(right), 2)}
