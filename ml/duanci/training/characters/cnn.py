"""The Thai CNN in PyTorch: embeddings, residual dilated convolutions, and a logit."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from duanci.errors import blaming
from duanci.segmentation import model_folder
from duanci.segmentation.cnn import DILATIONS, CnnSegmenter
from duanci.text.thai import CHARACTERS, SYLLABLES
from duanci.training.checkpoints import dequantize

SYLLABLE_WIDTH = 32


class Cnn(nn.Module):
    """`dropout` hides whole syllables, so that it learns to cut words that it has not seen."""

    def __init__(self, channels: int, syllables: bool, dropout: float = 0) -> None:
        super().__init__()
        self.settings: dict[str, Any] = {"channels": channels, "syllables": syllables}
        self._dropout = dropout
        self.character_embeddings = nn.Embedding(CHARACTERS, channels)
        if syllables:
            self.syllable_embeddings = nn.Embedding(SYLLABLES, SYLLABLE_WIDTH)
            self.mix = nn.Conv1d(2 * SYLLABLE_WIDTH, channels, 1)
            nn.init.normal_(self.syllable_embeddings.weight, std=0.1)
        self.layers = nn.ModuleList(
            nn.Conv1d(channels, channels, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.output = nn.Conv1d(channels, 1, 1)

    def forward(self, input_ids: Tensor) -> Tensor:
        """[3, characters] to [characters]."""
        states = self.character_embeddings(input_ids[0]).T[None]
        if self.settings["syllables"]:
            rows = self.syllable_embeddings(input_ids[1:])
            if self.training:
                rows = rows * nn.functional.dropout(torch.ones_like(rows[..., :1]), self._dropout)
            states = states + self.mix(rows.transpose(1, 2).flatten(0, 1)[None])
        for layer in self.layers:
            states = states + layer(states).relu()
        return self.output(states)[0, 0].float()

    def segmenter(self) -> CnnSegmenter:
        """The runtime's segmenter, with PyTorch in place of ONNX Runtime."""
        device = self.eval().output.weight.device

        @torch.no_grad()
        def score(ids: np.ndarray) -> np.ndarray:
            return self(torch.as_tensor(ids, device=device)).cpu().numpy()

        return CnnSegmenter(score)

    def describe(self, folder: Path) -> None:
        settings = {"format": model_folder.FORMAT, "kind": model_folder.CNN, **self.settings}
        (folder / "config.json").write_text(json.dumps({"duanci": settings}, indent=2) + "\n")


def load_cnn(folder: Path) -> Cnn:
    """From a checkpoint, or from an int8 folder."""
    settings = model_folder.read_settings(folder)
    with blaming(folder, model_folder.REMEDY):
        network = Cnn(settings["channels"], settings["syllables"])
        if model_folder.is_quantized(folder):
            model_folder.verify(folder)
            network.load_state_dict(dequantize(folder / model_folder.GRAPH, network.state_dict()))
        else:
            network.load_state_dict(torch.load(folder / "cnn.pt", "cpu", weights_only=True))
    return network.eval()
