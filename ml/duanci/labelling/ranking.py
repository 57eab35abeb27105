"""Put the stretches whose labels would teach the most first."""

from collections import Counter
from collections.abc import Collection, Iterable

from duanci.evaluation.metrics import longest_match
from duanci.labelling.stretches import Stretch

AGAINST_DICTIONARY = 0.08
AGAINST_RIVAL = 0.5
NO_HEADWORD = 0.35  # Only a name is in doubt, and a tap on its characters still shows entries.
REPEAT_COST = 0.25  # The n-th case of one cut of one string is worth 1 / (1 + cost × n).
LONG_SENTENCE = 60  # Context costs the labeller's time, and the teacher's.


def rank(
    stretches: Iterable[Stretch], headwords: set[str], disputed: Collection[tuple[str, int]]
) -> list[Stretch]:
    """`disputed` holds the (sentence, start) of those that a rival model cuts otherwise."""

    def use(stretch: Stretch) -> float:
        value = stretch.doubt + AGAINST_RIVAL * ((stretch.sentence, stretch.start) in disputed)
        match = longest_match(stretch.text, headwords)
        value += AGAINST_DICTIONARY * (stretch.words != match)
        value *= NO_HEADWORD if len(match) == len(stretch.text) else 1
        return value * min(1, LONG_SENTENCE / len(stretch.sentence))

    repeats: Counter[tuple[str, ...]] = Counter()
    ranked = []
    for value, stretch in sorted(((use(s), s) for s in stretches), reverse=True):
        ranked.append((value / (1 + REPEAT_COST * repeats[tuple(stretch.words)]), stretch))
        repeats[tuple(stretch.words)] += 1
    return [stretch for _, stretch in sorted(ranked, reverse=True)]
