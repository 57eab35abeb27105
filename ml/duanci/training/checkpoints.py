"""Load and save networks. Nothing in a model's files is ever run."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from torch import Tensor

from duanci.errors import DuanciError, blaming
from duanci.segmentation import model_folder
from duanci.segmentation.model_folder import REMEDY
from duanci.segmentation.vocabulary import Vocabulary
from duanci.text.windows import WINDOW
from duanci.text.writing import replacing
from duanci.training.network import SpanHead, SpanNetwork

HEADS = ("span_head", "name_head")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_encoder(folder: Path) -> Any:
    """An ELECTRA or BERT encoder from a transformers folder, or from one of our int8 folders."""
    with blaming(folder, REMEDY):
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in ("electra", "bert"):
            raise DuanciError(f"{folder}: the model type is {kind}; use an ELECTRA or BERT encoder")
        model = transformers.ElectraModel if kind == "electra" else transformers.BertModel
        options = {"add_pooling_layer": False} if kind == "bert" else {}
        if model_folder.is_quantized(folder):
            model_folder.verify(folder)
            encoder = model(model.config_class.from_pretrained(folder), **options)
            encoder.load_state_dict(dequantize(folder / model_folder.GRAPH, encoder.state_dict()))
        else:
            encoder, report = model.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **options
            )
            if missing := sorted(report["missing_keys"]):
                raise DuanciError(f"{folder}: the weights lack {missing[0]}; {REMEDY}")
    if encoder.config.max_position_embeddings < WINDOW + 2:
        raise DuanciError(f"{folder}: too few positions; use an encoder with {WINDOW + 2} or more")
    return encoder.eval()


def dequantize(path: Path, wanted: Iterable[str]) -> dict[str, Tensor]:
    """The graph's tensors have PyTorch's names; see duanci.export.onnx_graph."""
    stored = onnx.load(path, load_external_data=False).graph.initializer
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in stored}
    state = {}
    for name in wanted:
        array = arrays[name].astype(np.float32) * arrays.get(f"{name}.scale", np.float32(1))
        transposed = arrays[name].dtype == np.int8 and "_embeddings.weight" not in name
        state[name] = torch.from_numpy(array.T if transposed else array)
    return state


def has_head(folder: Path) -> bool:
    return model_folder.is_quantized(folder) or (folder / "span_head.pt").exists()


def load_network(folder: Path) -> SpanNetwork:
    """One of our models, or a published checkpoint."""
    if not has_head(folder):
        raise DuanciError(f"{folder}: has no span_head.pt; name a span model, or train one from it")
    local = model_folder.read_settings(folder)["local"]
    encoder, vocabulary = load_encoder(folder), Vocabulary.read(folder / "vocab.txt")
    if len(vocabulary.tokens) > encoder.config.vocab_size:
        raise DuanciError(f"{folder / 'vocab.txt'}: has more tokens than the weights; {REMEDY}")
    network = SpanNetwork(encoder, vocabulary, names=False, local=local)
    for name in HEADS:
        with blaming(folder / f"{name}.pt", REMEDY):
            if state := _read_head(folder, name):
                units, shape = len(state["mlp.0.bias"]), state["width_embed.weight"].shape
                head = SpanHead(encoder.config.hidden_size, units, *shape)
                head.load_state_dict(state)
                setattr(network, name, head)
            elif name == "span_head":
                raise ValueError("holds no weights")
    return network.eval()


def _read_head(folder: Path, name: str) -> dict[str, Tensor]:
    if model_folder.is_quantized(folder):
        arrays = model_folder.read_heads(folder).items()
        return {k.partition(".")[2]: torch.from_numpy(v) for k, v in arrays if k.startswith(name)}
    path = folder / f"{name}.pt"
    return torch.load(path, "cpu", weights_only=True) if path.exists() else {}


def describe(network: SpanNetwork, folder: Path) -> None:
    """Write the files that a checkpoint and an int8 folder have in common."""
    network.encoder.config.duanci = {"format": model_folder.FORMAT, "local": network.local}
    network.encoder.config.save_pretrained(folder)
    network.vocabulary.write(folder / "vocab.txt")


def save_network(network: SpanNetwork, folder: Path) -> None:
    """In the published layout, so the tied embeddings are written out in full."""
    rows = network.encoder.get_input_embeddings().weight.data
    rows[: len(network.ties)] = rows[network.ties]
    with replacing(folder) as new:
        network.encoder.save_pretrained(new)
        describe(network, new)
        for name in HEADS:
            if head := getattr(network, name):
                torch.save({k: v.cpu() for k, v in head.state_dict().items()}, new / f"{name}.pt")
