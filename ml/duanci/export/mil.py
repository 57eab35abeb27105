"""Run a saved Core ML program without Core ML, by coremltools' own definition of each op.

This checks the saved graph and weights. It says nothing of Apple's compiler or hardware.
"""

from typing import Any

import numpy as np
import torch
from coremltools.converters.mil import Builder
from coremltools.converters.mil.frontend.milproto.load import load
from coremltools.converters.mil.mil import Function, types


class Evaluator:
    def __init__(self, model: Any) -> None:
        spec = model.get_spec()
        self._main = load(spec, spec.specificationVersion, model.weights_dir).functions["main"]
        self._constants: dict[Any, Any] = {}
        self._steps = []
        for op in self._main.operations:
            if op.op_type == "const":
                self._constants[op.outputs[0]] = _widen(op.outputs[0].val)
            elif op.op_type.startswith("constexpr_"):
                self._constants[op.outputs[0]] = _widen(op.materialized_val_inference())
            else:
                self._steps.append(op)

    def predict(self, inputs: dict[str, Any]) -> dict[str, Any]:
        values = self._constants | {self._main.inputs[name]: x for name, x in inputs.items()}
        with Function({}, opset_version=self._main.opset_version):
            for op in self._steps:
                (output,) = op.outputs
                arguments = {
                    name: [values[v] for v in given] if isinstance(given, list) else values[given]
                    for name, given in op.inputs.items()
                }
                if op.op_type == "conv":
                    result = _convolve(**arguments)
                else:
                    result = getattr(Builder, op.op_type)(**arguments).val
                # Each op computes in float32, then rounds to its declared type.
                rounded = np.asarray(result, types.nptype_from_builtin(output.dtype))
                values[output] = _widen(rounded)
        return {output.name: values[output] for output in self._main.outputs}


def _convolve(x: Any, weight: Any, bias: Any, pad: Any, dilations: Any, **others: Any) -> Any:
    """coremltools gives only the shape of this op, and not its value."""
    padded = np.pad(x, [(0, 0), (0, 0), pad if others["pad_type"] == "custom" else (0, 0)])
    x, weight, bias = map(torch.tensor, (padded, weight, bias))
    return torch.conv1d(x, weight, bias, others["strides"].tolist(), 0, dilations.tolist())


def _widen(value: Any) -> Any:
    if isinstance(value, np.bool_):
        return bool(value)
    return value.astype(np.float32) if getattr(value, "dtype", None) == np.float16 else value
