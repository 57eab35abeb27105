"""Find a sense model by name or path, and make a ranker of it."""

from pathlib import Path

from duanci.errors import DuanciError, require_extra
from duanci.loading import SENSE_MODEL, count_threads, find_model, is_sense_model
from duanci.segmentation import model_folder
from duanci.segmentation.vocabulary import Vocabulary
from duanci.senses.encoder import WordEncoder
from duanci.senses.ranker import Ranker
from duanci.senses.vectors import read_vectors


def find_sense_model(model: str | Path) -> Path:
    folder = find_model(model)
    if model == SENSE_MODEL or model_folder.is_quantized(folder):
        model_folder.verify(folder)
    if not is_sense_model(folder):
        raise DuanciError(
            f"{model}: not a sense model; name {SENSE_MODEL}, or a sentence-transformers folder"
        )
    return folder


def load_ranker(model: str | Path, threads: int | None = None) -> Ranker:
    folder = find_sense_model(model)
    if model_folder.is_quantized(folder):
        return open_ranker(folder, count_threads(threads))
    require_extra("train")
    from duanci.training.senses.checkpoints import load_any  # Only a checkpoint needs torch.

    return Ranker(load_any(folder).word_encoder(), read_vectors(folder))


def open_ranker(folder: Path, threads: int) -> Ranker:
    """From an int8 folder."""
    model_folder.read_settings(folder)
    encode, vocabulary = model_folder.open_graph(folder), Vocabulary.read(folder / "vocab.txt")
    return Ranker(WordEncoder(encode, vocabulary, threads), read_vectors(folder))
