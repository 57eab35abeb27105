"""A sentence-transformers model that reads a starred sentence whole, as the published one does."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Normalize

from duanci.errors import DuanciError, blaming
from duanci.segmentation.head import Floats
from duanci.segmentation.model_folder import REMEDY
from duanci.segmentation.vocabulary import Vocabulary
from duanci.senses.encoder import WINDOW
from duanci.senses.window import starred
from duanci.text.cells import Indices


class StarNetwork:
    """It takes a pass for each word."""

    def __init__(self, folder: Path) -> None:
        with blaming(folder, REMEDY):
            self.model = (
                SentenceTransformer(str(folder), device="cpu", local_files_only=True).float().eval()
            )
            ids = self.model.tokenizer.get_vocab()
        self.vocabulary = Vocabulary(sorted(ids, key=ids.get))
        self.width, self._folder = self.model.get_embedding_dimension(), folder

    def first_state_encoder(self) -> Any:
        """The transformer, if the embedding is its [CLS] state and nothing more."""
        transformer, pooling, *rest = self.model
        if getattr(pooling, "pooling_mode", "") != "cls" or any(
            type(m) is not Normalize for m in rest
        ):
            raise DuanciError(
                f"{self._folder}: does not embed by its [CLS] state; train a model from it"
            )
        return transformer.auto_model

    def word_encoder(self) -> "StarNetwork":
        return self

    def embed(self, text: str, spans: Indices) -> Floats:
        return self.embed_labels(
            [starred(text, start, end, WINDOW) for start, end in spans.tolist()]
        )

    def embed_labels(self, labels: Sequence[str]) -> Floats:
        return np.asarray(
            self.model.encode([*labels], normalize_embeddings=True, show_progress_bar=False)
        )
