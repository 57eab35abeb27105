"""Compare definitions with any sentence-transformers model."""

import re
from collections.abc import Sequence

import numpy as np
from sentence_transformers import SentenceTransformer

from duanci.downloads.hub import REMEDY, find_encoder
from duanci.errors import blaming
from duanci.segmentation.head import Floats

_NOT_ENGLISH = re.compile(r"\[[^\]]*\]|\(CL:[^)]*\)|[^\x00-\u024f]+\|?")


def plain_english(sense: str) -> str:
    """Its first words, without the Chinese and pinyin of references."""
    return " ".join(_NOT_ENGLISH.sub(" ", sense).split()[:16])


def embed_texts(model: str, texts: Sequence[str]) -> dict[str, Floats]:
    """A unit vector for each text. `model` is a folder, or a name on the hub."""
    with blaming(model, REMEDY):
        encoder = SentenceTransformer(str(find_encoder(model)), local_files_only=True)
    distinct = [*dict.fromkeys(texts)]
    vectors = encoder.encode(distinct, batch_size=128, normalize_embeddings=True)
    return dict(zip(distinct, np.asarray(vectors), strict=True))
