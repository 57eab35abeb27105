"""The choices for a Core ML export."""

from dataclasses import dataclass

from duanci.errors import DuanciError
from duanci.senses.window import APP_CHARACTERS
from duanci.text.windows import WINDOW

# The largest difference from PyTorch that each precision may show, as a share of the largest state.
TOLERANCES = {"int8": 0.05, "fp16": 0.015, "fp32": 0.0005}
IOS_TARGETS = (16, 17, 18)
SHORTEST_WINDOW = 8
SENSE_WINDOW = APP_CHARACTERS + 2
WINDOWS = {"span": 32, "wsd": SENSE_WINDOW, "cnn": WINDOW + 2}  # the default for each kind


@dataclass(frozen=True)
class Options:
    window: int = WINDOWS["span"]  # tokens, with [CLS] and [SEP]
    precision: str = "int8"
    ios: int = 17

    def __post_init__(self) -> None:
        if not SHORTEST_WINDOW <= self.window <= WINDOW + 2:
            raise DuanciError(
                f"the window is {self.window}; give {SHORTEST_WINDOW} to {WINDOW + 2}"
            )
        if self.precision not in TOLERANCES:
            raise DuanciError(f"the precision is {self.precision}; give {', '.join(TOLERANCES)}")
        if self.ios not in IOS_TARGETS:
            raise DuanciError(f"the iOS target is {self.ios}; give one of {IOS_TARGETS}")
