"""Fit a network, on one process or several, from its last checkpoint if there is one."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import nn
from tqdm import tqdm

from duanci.errors import DuanciError, blaming
from duanci.text.writing import fingerprint, replacing
from duanci.training.optimizers import make_optimizers, rate_factor
from duanci.training.recipe import NetworkRecipe

log = logging.getLogger(__name__)


class Course(NamedTuple):
    plan: list[list[int]]  # the rows of every batch, in order
    data: str  # a fingerprint, so that a run never goes on with other data
    evaluate: Callable[[], dict[str, dict[str, float]]]
    save: Callable[[Path], None]


def fit(
    learner: nn.Module,
    course: Course,
    recipe: NetworkRecipe,
    folder: Path,
    accelerator: Accelerator,
) -> Path | None:
    """`learner` maps a batch's rows, and the share of the run that is done, to a loss."""
    model, plan = accelerator.prepare(learner), course.plan
    optimizers = make_optimizers(learner, recipe, accelerator.mixed_precision == "bf16")
    settings = {k: v for k, v in asdict(recipe).items() if k not in ("path", "data")}
    run = fingerprint(settings, course.data, accelerator.num_processes)
    rates = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
    done = _resume(folder / "state.pt", run, learner, optimizers)
    # Resuming replaces the groups.
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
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
            figures = course.evaluate()
            record = json.dumps({"step": step + 1, "loss": round(mean_loss, 4), "dev": figures})
            log.info("%s", record)
            with (folder / "dev.jsonl").open("a") as history:
                print(record, file=history)
    if main:
        course.save(folder / "final")
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return folder / "final" if main else None


def make_accelerator() -> Accelerator:
    """CUDA, then MPS, then the CPU; in bfloat16 where the hardware has it."""
    if torch.cuda.is_available():
        cpu, bf16 = False, torch.cuda.is_bf16_supported(including_emulation=False)
        torch.backends.cuda.enable_cudnn_sdp(False)  # It builds a plan for every new shape.
    else:
        several = int(os.environ.get("WORLD_SIZE", "1")) > 1  # MPS has no collectives.
        cpu = several or not torch.backends.mps.is_available()
        bf16 = cpu and torch.cpu._is_avx512_bf16_supported()
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16" if bf16 else "no")
    if precision not in ("no", "bf16"):
        raise DuanciError(f"mixed precision {precision} is not supported; use bf16 or no")
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=cpu, mixed_precision=precision, kwargs_handlers=[unused])


def reading_tokens(accelerator: Accelerator) -> int:
    """The size of a batch that is only read: to fit a processor's cache, or to fill a GPU."""
    return 1024 if accelerator.device.type == "cpu" else 24_576


def prepare_encoder(encoder: Any, recipe: NetworkRecipe, accelerator: Accelerator) -> None:
    if accelerator.device.type == "cpu":
        encoder.set_attn_implementation("eager")  # Half again as fast on short sentences.
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    if recipe.frozen_layers >= 0:
        for module in (encoder.embeddings, *encoder.encoder.layer[: recipe.frozen_layers]):
            module.requires_grad_(False)


def _save_state(path: Path, run: str, step: int, learner: nn.Module, optimizers: list[Any]) -> None:
    parts = [part.state_dict() for part in (learner, *optimizers)]
    with replacing(path) as new:
        torch.save({"run": run, "step": step, "parts": parts}, new)


def _resume(path: Path, run: str, learner: nn.Module, optimizers: list[Any]) -> int:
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
