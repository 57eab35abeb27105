"""The rows that a perceptron learns from: gold corpora, feature files, and a teacher's words."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from tqdm import tqdm

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation.corpora import list_files
from duanci.evaluation.sentences import Sentence
from duanci.litsea.examples import Corpus, Rows, read_features
from duanci.litsea.languages import Language
from duanci.loading import load
from duanci.senses.inventory import Inventory
from duanci.training.material import gather
from duanci.training.recipe import PerceptronRecipe

CHUNK = 8192  # sentences


def read_data(
    recipe: PerceptronRecipe, language: Language, dictionary: Dictionary
) -> tuple[list[Iterable[Rows]], list[list[Sentence]]]:
    """The training sources, and the dev sets."""
    files = list_files(recipe.find(*recipe.labels))
    features = [path for path in files if ".features" in path.suffixes]
    corpora = [str(path.resolve()) for path in files if path not in features]
    material = gather(replace(recipe, labels=corpora), dictionary, language.code == "zh")
    sentences = [sentence.words for sentence in material.labels if not sentence.unknown]
    if recipe.distil:
        sentences += _distil(material.raw, recipe.teacher, dictionary)
        random.Random(0).shuffle(sentences)
    sources: list[Iterable[Rows]] = [
        read_features(path, language, recipe.tag_free) for path in features
    ]
    sources.append(Corpus(sentences, language, recipe.tag_free))
    if not any(len(rows.labels) for source in sources for rows in source):
        raise DuanciError(f"{recipe.path}: the corpus has nothing to learn from; add sentences")
    return sources, [*material.dev.values()]


def _distil(texts: list[str], model: str, dictionary: Dictionary) -> Iterator[list[str]]:
    """The teacher's words in each script. Sentences go in pairs, as a line often has several."""
    teacher, inventory = load(model, dictionary=dictionary), Inventory(dictionary)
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

    for first in tqdm(range(0, len(texts), CHUNK), "labelling"):
        cut = teacher.segment_batch(texts[first : first + CHUNK])
        for place in range(0, len(cut), 2):
            words = [spellings(word) for sentence in cut[place : place + 2] for word in sentence]
            yield from map(list, zip(*words, strict=True))
