"""Train span scorers from recipes."""

from duanci.errors import require_extra

require_extra("train", "torch", "transformers", "datasets", "accelerate", "onnx")
