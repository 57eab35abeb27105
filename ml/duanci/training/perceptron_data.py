"""The rows that a perceptron learns from: gold corpora, feature files, and a teacher's words."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from tqdm import trange

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation.corpora import list_files
from duanci.evaluation.sentences import Sentence
from duanci.litsea.examples import Corpus, Rows, read_features
from duanci.litsea.languages import Language
from duanci.loading import find_model, load
from duanci.senses.inventory import Inventory
from duanci.training.characters.teacher import HEAD, teach
from duanci.training.loop import make_accelerator
from duanci.training.material import gather
from duanci.training.recipe import PerceptronRecipe

CHUNK = 8192  # sentences
SWAPPED_TAGS, SWAPPED = ("NOUN", "PROPN", "NUM"), 0.4


class Data(NamedTuple):
    sources: list[Iterable[Rows]]
    sentences: list[Sentence]  # the real ones, for a tagger
    dev: list[list[Sentence]]


def read_data(recipe: PerceptronRecipe, language: Language, dictionary: Dictionary) -> Data:
    files = list_files(recipe.find(*recipe.labels))
    features = [path for path in files if ".features" in path.suffixes]
    corpora = [str(path.resolve()) for path in files if path not in features]
    material = gather(replace(recipe, labels=corpora), dictionary)
    gold = [sentence for sentence in material.labels if not sentence.unknown]
    sentences = gold * recipe.label_repeats
    if recipe.distil:
        taught = _teach(recipe.teacher, material.raw, dictionary)
        sentences += _in_both_scripts(taught, dictionary) if language.code == "zh" else taught
        random.Random(0).shuffle(sentences)
    sources: list[Iterable[Rows]] = [
        read_features(path, language, recipe.tag_free) for path in features
    ]
    words = [sentence.words for sentence in chain(sentences, _swapped(gold, recipe.swapped_copies))]
    sources.append(Corpus(words, language, recipe.tag_free, recipe.shuffle))
    if not any(len(rows.labels) for source in sources for rows in source):
        raise DuanciError(f"{recipe.path}: the corpus has nothing to learn from; add sentences")
    return Data(sources, sentences, [*material.dev.values()])


def _swapped(gold: list[Sentence], copies: int) -> Iterator[Sentence]:
    """Copies in which nouns, names and numbers stand in for each other, so that a join is new."""
    rng, tagged = random.Random(0), [[*zip(s.words, s.tags, strict=True)] for s in gold if s.tags]
    pools = {tag: sorted({w for s in tagged for w, t in s if t == tag}) for tag in SWAPPED_TAGS}
    for pairs in tagged * copies:
        words = [
            rng.choice(pools[t]) if t in pools and rng.random() < SWAPPED else w for w, t in pairs
        ]
        yield Sentence(words, tags=[tag for _, tag in pairs])


def _teach(model: str, texts: list[str], dictionary: Dictionary) -> list[Sentence]:
    if ((folder := find_model(model)) / HEAD).exists():
        return teach(folder, texts, make_accelerator())
    teacher = load(model, dictionary=dictionary)
    parts = (
        texts[first : first + CHUNK] for first in trange(0, len(texts), CHUNK, desc="labelling")
    )
    return [Sentence(words) for part in parts for words in teacher.segment_batch(part)]


def _in_both_scripts(sentences: list[Sentence], dictionary: Dictionary) -> Iterator[Sentence]:
    """Sentences go in pairs, as a line often has several."""
    inventory = Inventory(dictionary)
    to_simplified = str.maketrans(dictionary.simplifications)

    @cache
    def spellings(word: str) -> tuple[str, str]:
        simplified = word.translate(to_simplified)
        if simplified == word:
            if clusters := inventory.of_word(word):
                return word, clusters[0].entry.traditional
            if len(word) > 1:
                return word, "".join(spellings(character)[1] for character in word)
        return simplified, word

    for pair in (sentences[place : place + 2] for place in range(0, len(sentences), 2)):
        words = [spellings(word) for sentence in pair for word in sentence.words]
        tags = [tag for sentence in pair for tag in sentence.tags]
        yield from (Sentence([*script], tags=tags) for script in zip(*words, strict=True))
