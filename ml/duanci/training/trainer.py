"""Run a recipe, on one process or several, from its last checkpoint if there is one."""

import json
import logging
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tqdm import tqdm

from duanci.dictionary.cedict import Dictionary
from duanci.dictionary.trie import Trie, headword_trie
from duanci.downloads.hub import find_encoder
from duanci.errors import DuanciError, blaming
from duanci.evaluation.metrics import compare
from duanci.loading import find_model
from duanci.places import cache_folder
from duanci.segmentation.segmenter import LatticeSegmenter
from duanci.text.writing import checksums, fingerprint, replacing, sha256
from duanci.training.checkpoints import load_network, save_network
from duanci.training.distillation import label_raw_text
from duanci.training.lessons import Learner, plan_lessons
from duanci.training.material import Material, gather
from duanci.training.network import SpanNetwork
from duanci.training.optimizers import make_optimizers, rate_factor
from duanci.training.recipe import Recipe
from duanci.training.starting import from_base, new_student

log = logging.getLogger(__name__)


def train(recipe: Recipe, folder: Path) -> Path | None:
    """Write `final/`, `state.pt` and `dev.jsonl` in `folder`. The main process returns `final/`."""
    accelerator = _accelerator()
    dictionary = Dictionary(recipe.find(recipe.dictionary)[0] if recipe.dictionary else None)
    headwords, material = headword_trie(dictionary), gather(recipe, dictionary)
    torch.manual_seed(recipe.seed)
    learner = _make_learner(recipe, material, dictionary, headwords, accelerator)
    model = accelerator.prepare(learner)
    optimizers = make_optimizers(learner, recipe, accelerator.mixed_precision == "bf16")
    rates = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]

    settings = {k: v for k, v in asdict(recipe).items() if k not in ("path", "data")}
    run = fingerprint(
        settings, material.labels, material.treebanks, material.raw, accelerator.num_processes
    )
    done = _resume(folder / "state.pt", run, learner, optimizers)
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    plan = plan_lessons(material, recipe)
    steps = -(-len(plan) // accelerator.num_processes)
    main = accelerator.is_main_process
    bar = tqdm(range(done, steps), "training", steps, initial=done, disable=not main, mininterval=2)
    losses = []
    for step in bar:
        place = step * accelerator.num_processes + accelerator.process_index
        torch.manual_seed(recipe.seed + place)  # So that a resumed run has the same dropout.
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate * rate_factor(step, steps, recipe.warmup)
        loss = model.train()(plan[place % len(plan)], step / steps)
        accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        losses.append(loss.item())
        mean_loss = sum(losses[-50:]) / len(losses[-50:])
        bar.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        if main and ((step + 1) % recipe.checkpoint_steps == 0 or step + 1 == steps):
            _save_state(folder / "state.pt", run, step + 1, learner, optimizers)
            figures = _evaluate(learner.network, material, dictionary, headwords)
            record = json.dumps({"step": step + 1, "loss": round(mean_loss, 4), "dev": figures})
            log.info("%s", record)
            with (folder / "dev.jsonl").open("a") as history:
                print(record, file=history)
    if main:
        save_network(learner.network.cpu(), folder / "final")
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return folder / "final" if main else None


def _accelerator() -> Accelerator:
    """CUDA, then MPS, then the CPU; in bfloat16 where the hardware has it."""
    if torch.cuda.is_available():
        cpu, bf16 = False, torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        several = int(os.environ.get("WORLD_SIZE", "1")) > 1  # MPS has no collectives.
        cpu = several or not torch.backends.mps.is_available()
        bf16 = cpu and torch.cpu._is_avx512_bf16_supported()
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16" if bf16 else "no")
    if precision not in ("no", "bf16"):
        raise DuanciError(f"mixed precision {precision} is not supported; use bf16 or no")
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=cpu, mixed_precision=precision, kwargs_handlers=[unused])


def _make_learner(
    recipe: Recipe,
    material: Material,
    dictionary: Dictionary,
    headwords: Trie,
    accelerator: Accelerator,
) -> Learner:
    taught = None
    if recipe.teacher:
        source = find_model(recipe.teacher)
        teacher = load_network(source)
    if recipe.base:
        network = from_base(find_encoder(recipe.base), recipe, dictionary)
    else:
        network = new_student(teacher, recipe)
    if material.raw:
        if not teacher.finds_names:
            network.name_head = None
        name = fingerprint(checksums(source), sha256(dictionary.path))
        taught = label_raw_text(
            teacher, material.raw, headwords, cache_folder() / "taught" / name, accelerator
        )

    if accelerator.device.type == "cpu":
        network.encoder.set_attn_implementation("eager")  # Half again as fast on short sentences.
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = recipe.dropout
    if recipe.frozen_layers >= 0:
        for module in (
            network.encoder.embeddings,
            *network.encoder.encoder.layer[: recipe.frozen_layers],
        ):
            module.requires_grad_(False)
    return Learner(network, recipe, material, taught, headwords)


def _save_state(path: Path, run: str, step: int, learner: Learner, optimizers: list[Any]) -> None:
    parts = [part.state_dict() for part in (learner, *optimizers)]
    with replacing(path) as new:
        torch.save({"run": run, "step": step, "parts": parts}, new)


def _resume(path: Path, run: str, learner: Learner, optimizers: list[Any]) -> int:
    """The number of steps already taken."""
    remedy = "delete it to start again, or choose another --output"
    if not path.exists():
        if (path.parent / "final").exists():
            raise DuanciError(f"{path.parent / 'final'}: holds another model; {remedy}")
        return 0
    with blaming(path, remedy):
        state = torch.load(path, "cpu", weights_only=True)
        if state["run"] != run:
            raise DuanciError(
                f"{path.parent}: is from another recipe, data or process count; {remedy}"
            )
        for part, saved in zip((learner, *optimizers), state["parts"], strict=True):
            part.load_state_dict(saved)
    return int(state["step"])


def _evaluate(
    network: SpanNetwork, material: Material, dictionary: Dictionary, headwords: Trie
) -> dict[str, dict[str, float]]:
    segmenter, known = LatticeSegmenter(network.scorer(), headwords), dictionary.headwords()
    return {
        name: compare(gold, segmenter.segment_batch(s.text for s in gold), known).figures()
        for name, gold in material.dev.items()
    }
