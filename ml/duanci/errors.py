"""The one exception that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_TRAIN = (
    "torch",
    "transformers",
    "sentence_transformers",
    "datasets",
    "accelerate",
    "onnx",
    "pooch",
    "matplotlib",
)
_EXTRAS = {
    "train": _TRAIN,
    "export": (*_TRAIN, "coremltools", "filelock"),
    "anthropic": ("anthropic",),
}


class DuanciError(Exception):
    """A fault that the user can mend. The message is one line: where, what, and the remedy."""


@contextmanager
def blaming(source: object, remedy: str) -> Iterator[None]:
    """Report a library's failure to read `source`, whichever of its many exceptions it raises."""
    try:
        yield
    except DuanciError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:160] or type(error).__name__
        raise DuanciError(f"{source}: {reason.rstrip('.')}; {remedy}") from error


def require_extra(extra: str) -> None:
    for module in _EXTRAS[extra]:
        if find_spec(module) is None:
            raise DuanciError(f"{module} is not installed; run: pip install '.[{extra}]'")
