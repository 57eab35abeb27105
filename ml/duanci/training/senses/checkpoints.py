"""Load and save sense networks. Nothing in a model's files is ever run."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from duanci.errors import blaming
from duanci.segmentation import model_folder
from duanci.segmentation.vocabulary import Vocabulary
from duanci.senses.vectors import Vectors
from duanci.text.writing import replacing
from duanci.training.checkpoints import dequantize, load_encoder
from duanci.training.senses.network import SenseNetwork
from duanci.training.senses.published import StarNetwork


def load_any(folder: Path) -> SenseNetwork | StarNetwork:
    return (
        load_sense_network(folder)
        if (folder / model_folder.VECTORS).is_file()
        else StarNetwork(folder)
    )


def load_sense_network(folder: Path) -> SenseNetwork:
    """One of our checkpoints, or one of our int8 folders."""
    model_folder.read_settings(folder)
    network = SenseNetwork(load_encoder(folder), Vocabulary.read(folder / "vocab.txt"))
    with blaming(folder, model_folder.REMEDY):
        state: dict[str, torch.Tensor]
        if model_folder.is_quantized(folder):
            state = dequantize(folder / model_folder.GRAPH, ("terms.weight", "terms.bias"))
        else:
            state = load_file(folder / "2_Dense" / "model.safetensors")
        network.projection.load_state_dict({k.partition(".")[2]: v for k, v in state.items()})
    return network.eval()


def describe(network: SenseNetwork, vectors: Vectors, folder: Path) -> None:
    """Write the files that a checkpoint and an int8 folder have in common."""
    network.encoder.config.duanci = {"format": model_folder.FORMAT}
    network.encoder.config.save_pretrained(folder)
    network.vocabulary.write(folder / "vocab.txt")
    vectors.write(folder)


def save_sense_network(network: SenseNetwork, vectors: Vectors, folder: Path) -> None:
    """A sentence-transformers folder, with our vocabulary and vectors."""
    with replacing(folder) as new:
        network.sentence_transformer().save(str(new), create_model_card=False)
        describe(network, vectors, new)
