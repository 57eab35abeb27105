"""A pretrained encoder that says of each character whether it starts a word, and of which tag."""

import random
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from duanci.errors import blaming
from duanci.evaluation.sentences import Sentence
from duanci.litsea.two_stage import TAGS
from duanci.places import cache_folder
from duanci.segmentation.model_folder import REMEDY
from duanci.text.folding import to_codes
from duanci.text.tokens import cut
from duanci.text.writing import checksums, fingerprint, replacing
from duanci.training.batches import group_by_length
from duanci.training.loop import reading_tokens
from duanci.training.network import in_float32

LONGEST = 500  # characters; no tokeniser makes more tokens of them than BERT has positions
HEAD = "character_head.safetensors"
PLACES, CODES, UNITS = 16, 4099, 256
SHARD_TEXTS = 4096


class CharacterHead(nn.Module):
    """A token may hold several words, so a character adds its place in it, and its neighbours."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project, self.classify = nn.Linear(hidden, UNITS), nn.Linear(UNITS, 1 + len(TAGS))
        self.embed = nn.Embedding(2 * PLACES + 2 * CODES, UNITS)
        nn.init.normal_(self.embed.weight, std=0.1)

    def forward(self, states: Tensor, tokens: Tensor, traits: Tensor) -> Tensor:
        units = self.project(states).flatten(0, 1)[tokens] + self.embed(traits).sum(1)
        return in_float32(self.classify, units.relu())


class CharacterTeacher(nn.Module):
    """`folder` holds a transformers encoder and its tokeniser, and our head once trained."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        with blaming(folder, REMEDY):
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.encoder = AutoModel.from_pretrained(
                folder, trust_remote_code=False, add_pooling_layer=False, dtype=torch.float32
            )
            self.head = CharacterHead(self.encoder.config.hidden_size)
            if (folder / HEAD).exists():
                load_model(self.head, folder / HEAD)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """[characters of all the texts, classes]: 0 is within a word; 1 plus a tag starts one."""
        encoded = self.tokenizer([*texts], padding=True, return_offsets_mapping=True)
        ids, tokens, traits = np.array(encoded["input_ids"]), [], []
        for row, (text, offsets) in enumerate(zip(texts, encoded["offset_mapping"], strict=True)):
            places, owners = np.arange(len(text)), np.zeros(len(text), np.int64)
            for token, (start, end) in enumerate(offsets):
                owners[start:end] = token
            starts, ends = np.array(offsets)[owners].T
            codes = to_codes(" " + text) % CODES + 2 * PLACES
            before, after = np.clip([places - starts, ends - places], 0, PLACES - 1)
            tokens.append(row * ids.shape[1] + owners)
            traits.append(np.stack([before, after + PLACES, codes[:-1], codes[1:] + CODES], 1))
        inputs = ids, encoded["attention_mask"], np.concatenate(tokens), np.concatenate(traits)
        given, mask, *rest = (torch.as_tensor(a, device=self.encoder.device) for a in inputs)
        return self.head(
            self.encoder(input_ids=given, attention_mask=mask).last_hidden_state, *rest
        )

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self.tokenizer([*texts])["input_ids"]]

    @torch.no_grad()
    def classify(self, texts: Sequence[str], accelerator: Accelerator) -> np.ndarray:
        """The class of each character of all the texts."""
        self.eval()
        rows: dict[int, np.ndarray] = {}
        lengths = self.count_tokens(texts)
        for group in group_by_length(lengths, reading_tokens(accelerator), random.Random(0)):
            with accelerator.autocast():
                logits = self([texts[i] for i in group])
            best, starts = logits[:, 1:].argmax(1) + 1, logits[:, 1:].logsumexp(1) > logits[:, 0]
            ends = np.cumsum([len(texts[i]) for i in group])[:-1]
            rows.update(zip(group, np.split((best * starts).cpu().numpy(), ends), strict=True))
        return np.concatenate([rows[i] for i in range(len(texts))]).astype(np.int8)

    def save(self, folder: Path) -> None:
        with replacing(folder) as new:
            self.encoder.save_pretrained(new)
            self.tokenizer.save_pretrained(new)
            save_model(self.head, str(new / HEAD))


def to_classes(sentence: Sentence) -> np.ndarray:
    classes = np.zeros(len(sentence.text), np.int64)
    tags = [1 + TAGS.index(tag) for tag in sentence.tags or ["X"] * len(sentence.words)]
    classes[[*accumulate(map(len, sentence.words), initial=0)][:-1]] = tags
    return classes


def to_sentences(texts: Sequence[str], classes: np.ndarray) -> list[Sentence]:
    sentences = []
    for text, bounds in zip(texts, pairwise(accumulate(map(len, texts), initial=0)), strict=True):
        own = classes[slice(*bounds)].tolist()
        starts = [place for place, number in enumerate(own) if number or not place]
        words = cut(text, [*starts[1:], len(text)])
        sentences.append(Sentence(words, tags=[TAGS[own[place] - 1] for place in starts]))
    return sentences


def teach(folder: Path, texts: Sequence[str], accelerator: Accelerator) -> list[Sentence]:
    """The teacher's words and tags. They are cached, so an interruption loses one shard at most."""
    cache, teacher = cache_folder() / "taught" / fingerprint(checksums(folder)), None
    texts, sentences = [text[:LONGEST] for text in texts], []
    for first in tqdm(range(0, len(texts), SHARD_TEXTS), "labelling"):
        part = texts[first : first + SHARD_TEXTS]
        if not (path := cache / f"{fingerprint(part)}.npy").exists():
            teacher = teacher or CharacterTeacher(folder).to(accelerator.device)
            if accelerator.mixed_precision == "bf16":
                teacher.encoder.bfloat16()  # Once, and not in every batch.
            with replacing(path) as new:
                np.save(new, teacher.classify(part, accelerator))
        sentences += to_sentences(part, np.load(path))
    return sentences
