"""Models from the Hugging Face hub."""

import shutil
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import HfApi, snapshot_download

from duanci.errors import DuanciError, blaming
from duanci.loading import find_model
from duanci.places import models_folder
from duanci.text.writing import replacing

PUBLISHED_REPOSITORY = "oliverzh2000/wen-reader"
PUBLISHED = (
    "cws-span-scorer-electra-small",
    "cws-span-scorer-electra-base",
    "wsd-biencoder-gte-base",
)
REMEDY = "check the name and the network, or set HF_ENDPOINT to a mirror"


def download_published(name: str) -> Path:
    """A model must load before it replaces the last copy."""
    from duanci.training.checkpoints import load_network
    from duanci.training.senses.checkpoints import load_any

    check = load_network if name.startswith("cws") else load_any
    target = models_folder() / name.replace("-", "_") / "final"
    return _fetch(PUBLISHED_REPOSITORY, f"{name}/", target, check)


def download_encoder(repository: str) -> Path:
    return _fetch(repository, "", models_folder() / repository, Path.exists)


def find_encoder(name: str) -> Path:
    """A local model if there is one by that name, else the hub's."""
    try:
        return find_model(name)
    except DuanciError:
        if name.count("/") != 1 or name.startswith((".", "/")):
            raise
        return download_encoder(name)


def _fetch(repository: str, prefix: str, target: Path, check: Callable[[Path], object]) -> Path:
    with blaming(f"{repository} on the hub", REMEDY):
        listed = HfApi().model_info(repository, timeout=30).siblings or []
        files = _needed([file.rfilename for file in listed if file.rfilename.startswith(prefix)])
        if f"{prefix}config.json" not in files:
            raise DuanciError(
                f"{repository} on the hub: has no {prefix}config.json; check the name"
            )
        snapshot = Path(snapshot_download(repository, allow_patterns=files))
        with replacing(target) as new:
            for file in files:
                copy = new / file.removeprefix(prefix)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(snapshot / file, copy)
            check(new)
    return target


def _needed(files: list[str]) -> list[str]:
    """One copy of the weights, with the settings and the vocabulary. Never code."""
    weights = ".safetensors" if any(file.endswith(".safetensors") for file in files) else ".bin"
    kinds = (weights, ".json", ".txt", ".model", "span_head.pt", "name_head.pt")
    skipped = ("onnx/", "openvino/", "coreml/")
    return [f for f in files if f.endswith(kinds) and not f.startswith(skipped) and ".." not in f]
