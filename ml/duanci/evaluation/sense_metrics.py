"""How high a reader ranks the labelled sense."""

from collections.abc import Sequence
from statistics import fmean

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.entries import Sense
from duanci.errors import DuanciError
from duanci.evaluation.contexts import Context
from duanci.senses.reader import Reader


def compare_senses(
    gold: Sequence[Context], reader: Reader, dictionary: Dictionary
) -> dict[str, float]:
    """Percentages, but for the counts and MRR. `lost` labels name no sense of the dictionary."""
    ranks, readings, firsts = [], [], []
    for context in gold:
        start, wanted = len(context.before), set(Sense(context.sense).glosses)
        senses = reader.lookup(context.text, start, start + len(context.word)).senses
        right = [
            (s.traditional, s.pinyin) == context[:2] and wanted <= set(s.glosses) for s in senses
        ]
        if any(right):
            ranks.append(right.index(True) + 1)
            readings.append(senses[0].pinyin.lower() == context.pinyin.lower())
            listed = (
                (e, s)
                for e in dictionary.lookup(context.word)
                for s in e.senses
                if not s.is_trivial
            )
            entry, first = next(listed, (None, Sense("")))
            firsts.append(
                bool(entry and entry.pinyin == context.pinyin)
                and set(first.glosses) <= set(senses[ranks[-1] - 1].glosses)
            )
    if not ranks:
        raise DuanciError(
            "no label names a sense of this dictionary; check the labels and --dictionary"
        )
    return {
        "contexts": len(ranks),
        "lost": len(gold) - len(ranks),
        "top_1": round(100 * fmean(rank == 1 for rank in ranks), 2),
        "top_3": round(100 * fmean(rank <= 3 for rank in ranks), 2),
        "mrr": round(fmean(1 / rank for rank in ranks), 3),
        "reading": round(100 * fmean(readings), 2),
        "first_sense": round(100 * fmean(firsts), 2),
    }
