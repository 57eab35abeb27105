"""Fetch checkpoints, encoders, the dictionary and corpora."""

from duanci.errors import require_extra

require_extra("train")
