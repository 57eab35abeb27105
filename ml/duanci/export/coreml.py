"""Convert an encoder to a Core ML package, and run a saved package."""

import logging
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from duanci.errors import blaming
from duanci.export.options import Options
from duanci.segmentation.head import Floats
from duanci.segmentation.vocabulary import PAD
from duanci.text.cells import Indices

logging.getLogger("coremltools").setLevel(logging.ERROR)

MASKED = -1e4  # Anything much lower overflows float16.


class Masking(nn.Module):
    """The app sends no mask. Core ML converts only a 4-D additive one."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor) -> Tensor:
        mask = (input_ids == PAD).float()[:, None, None, :] * MASKED
        return self.encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state


def convert(graph: nn.Module, output: str, options: Options, package: Path, rows: int = 1) -> None:
    """`graph` takes ids [rows, window]. `output` names its result."""
    package.parent.mkdir(exist_ok=True)
    # Its warnings are about the absence of macOS, and its progress bars cannot be turned off.
    with redirect_stderr(StringIO()), warnings.catch_warnings(action="ignore"):
        import coremltools as ct
        from coremltools.optimize import coreml as optimize

        for module in graph.modules():
            if isinstance(module, PreTrainedModel):
                module.set_attn_implementation("eager")  # iOS 18's fused op is known to misbehave.
        example = torch.ones(rows, options.window, dtype=torch.int32)
        program = torch.export.export(graph.eval(), (example,)).run_decompositions({})
        model = ct.convert(
            program,
            outputs=[ct.TensorType(output, dtype=np.float32)],
            minimum_deployment_target=ct.target[f"iOS{options.ios}"],
            compute_precision=ct.precision["FLOAT32" if options.precision == "fp32" else "FLOAT16"],
            skip_model_load=True,
        )
        if options.precision == "int8":
            config = optimize.OptimizationConfig(optimize.OpLinearQuantizerConfig())
            model = optimize.linear_quantize_weights(model, config)
        model.save(str(package))


def open_package(package: Path) -> Callable[[Indices], Floats]:
    """From its ids to its output: by Core ML on macOS, by the MIL evaluator elsewhere."""
    with blaming(package, "export it again"), redirect_stderr(StringIO()):
        import coremltools as ct

        from duanci.export.mil import Evaluator

        native = sys.platform == "darwin"
        model = ct.models.MLModel(str(package), skip_model_load=not native)
        predict = model.predict if native else Evaluator(model).predict
    return lambda ids: next(iter(predict({"input_ids": ids.astype(np.int32)}).values()))
