"""Write an encoder as an int8 ONNX graph: `input_ids` [batch, tokens] to the heads' `terms`.

Activations have fixed scales, so a sentence scores alike in any batch. Tensors keep PyTorch's
names, so that the same file loads for export and for further training.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from duanci.errors import DuanciError
from duanci.segmentation.cnn import DILATIONS
from duanci.segmentation.head import Floats
from duanci.senses.vectors import quantize_rows

WEIGHT_LEVELS = 63  # With 127, sums overflow on x86 processors that lack VNNI.
TERMS = "terms"
ACTIVATIONS = {"relu": ("Relu", ""), "gelu": ("Gelu", "com.microsoft")}
Ranges = Mapping[str, tuple[float, float]]


def build_graph(config: Any, state: Mapping[str, Floats], ranges: Ranges) -> onnx.ModelProto:
    """`state` also holds `terms.weight`. `ranges` bounds the input of each linear layer."""
    if config.hidden_act not in ACTIVATIONS:
        raise DuanciError(f"the activation is {config.hidden_act}; use a model with relu or gelu")
    graph = _Graph(state, ranges, config.layer_norm_eps)
    states = graph.embed()
    if "embeddings_project.weight" in state:
        states = graph.linear("embeddings_project", states)
    for depth in range(config.num_hidden_layers):
        layer = f"encoder.layer.{depth}"
        parts = [
            graph.linear(f"{layer}.attention.self.{p}", states) for p in ("query", "key", "value")
        ]
        heads = config.num_attention_heads
        attended = graph.node("MultiHeadAttention", parts, "com.microsoft", num_heads=heads)
        states = graph.residual(f"{layer}.attention.output", attended, states)
        kind, domain = ACTIVATIONS[config.hidden_act]
        widened = graph.node(kind, [graph.linear(f"{layer}.intermediate.dense", states)], domain)
        states = graph.residual(f"{layer}.output", widened, states)
    graph.linear(TERMS, states)
    return graph.model(["batch", "tokens"], ["batch", "tokens", "columns"])


def build_cnn_graph(state: Mapping[str, Floats]) -> onnx.ModelProto:
    """`input_ids` [3, characters] to a logit for each. Its convolutions are stored in float16."""
    graph = _Graph(state, {}, 0)

    def embed(table: str, row: int) -> str:
        ids = graph.node("Gather", ["input_ids", graph.tensor(f"row {row}", [row])])
        return graph.node("Transpose", [graph.look_up(f"{table}.weight", ids)], perm=[0, 2, 1])

    def convolve(name: str, source: str, step: int = 0) -> str:
        halves = (
            graph.tensor(n, state[n].astype(np.float16)) for n in (f"{name}.weight", f"{name}.bias")
        )
        weights = [graph.node("Cast", [half], to=TensorProto.FLOAT) for half in halves]
        return graph.node("Conv", [source, *weights], dilations=[step or 1], pads=[step, step])

    states = embed("character_embeddings", 0)
    if "mix.weight" in state:
        both = graph.node("Concat", [embed("syllable_embeddings", row) for row in (1, 2)], axis=1)
        states = graph.node("Add", [states, convolve("mix", both)])
    for place, step in enumerate(DILATIONS):
        change = graph.node("Relu", [convolve(f"layers.{place}", states, step)])
        states = graph.node("Add", [states, change])
    graph.node("Reshape", [convolve("output", states), graph.tensor("flat", [-1])])
    return graph.model([3, "characters"], ["characters"])


class _Graph:
    def __init__(self, state: Mapping[str, Floats], ranges: Ranges, epsilon: float) -> None:
        self._state, self._ranges, self._epsilon = state, ranges, epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._quantized: dict[str, list[str]] = {}

    def node(self, kind: str, inputs: list[str], domain: str = "", **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, value: Any = None) -> str:
        array = self._state[name] if value is None else np.asarray(value)
        self.tensors.append(numpy_helper.from_array(array, name))
        return name

    def model(self, ids_shape: list[Any], terms_shape: list[Any]) -> onnx.ModelProto:
        """The last node is its output."""
        self.nodes[-1].output[0] = TERMS
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ids_shape)
        terms = helper.make_tensor_value_info(TERMS, TensorProto.FLOAT, terms_shape)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        body = helper.make_graph(self.nodes, "encoder", [ids], [terms], self.tensors)
        return helper.make_model(body, opset_imports=opsets, ir_version=8)

    def look_up(self, name: str, ids: str) -> str:
        if all(tensor.name != name for tensor in self.tensors):
            rows, scales = quantize_rows(self._state[name], 127)
            self.tensor(name, rows)
            self.tensor(f"{name}.scale", scales)
        values = self.node("Cast", [self.node("Gather", [name, ids])], to=TensorProto.FLOAT)
        return self.node("Mul", [values, self.node("Gather", [f"{name}.scale", ids])])

    def embed(self) -> str:
        words = self.look_up("embeddings.word_embeddings.weight", "input_ids")
        kinds = self.tensor("embeddings.token_type_embeddings.weight")
        first_kind = self.node("Gather", [kinds, self.tensor("zero", [0])])
        places = self.node(
            "Add", [self.tensor("embeddings.position_embeddings.weight"), first_kind]
        )
        places = self.node("Slice", [places, "zero", self.node("Shape", ["input_ids"], start=1)])
        return self._normalise("embeddings", self.node("Add", [words, places]))

    def linear(self, name: str, source: str) -> str:
        if source not in self._quantized:
            low, high = min(self._ranges[name][0], 0), max(self._ranges[name][1], 1e-6)
            step = self.tensor(f"{name}.input_scale", np.float32((high - low) / 255))
            zero = self.tensor(f"{name}.input_zero", np.uint8(round(255 * low / (low - high))))
            self._quantized[source] = [
                self.node("QuantizeLinear", [source, step, zero]),
                step,
                zero,
            ]
        values, step, zero = self._quantized[source]
        rows, scales = quantize_rows(self._state[f"{name}.weight"], WEIGHT_LEVELS)
        weight = self.tensor(f"{name}.weight", rows.T)
        inputs = [values, weight, step, self.tensor(f"{weight}.scale", scales[:, 0]), zero]
        if f"{name}.bias" in self._state:
            inputs += ["", self.tensor(f"{name}.bias")]
        return self.node("MatMulIntegerToFloat", inputs, "com.microsoft")

    def residual(self, name: str, source: str, skipped: str) -> str:
        return self._normalise(
            name, self.node("Add", [self.linear(f"{name}.dense", source), skipped])
        )

    def _normalise(self, name: str, source: str) -> str:
        weights = [self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")]
        return self.node("LayerNormalization", [source, *weights], epsilon=self._epsilon)
