"""A student learns its teacher's terms, its scores for every ambiguous word, and the labels."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from duanci.segmentation.head import Floats
from duanci.senses.encoder import WINDOW
from duanci.senses.window import app_window
from duanci.training.senses.lessons import Choices, Learner
from duanci.training.senses.material import Passage, Target
from duanci.training.senses.network import pool

CROPPED_SHARE = 0.25  # of passages: these are cut to the app's window
# Of examples: these are joined to another sense of their word. An encoder otherwise gives both
# uses of a word in one sentence the same meaning.
PAIRED_SHARE = 0.2
OUTER_REACH, INNER_REACH = 8, range(3, 7)  # the characters that each half of a pair keeps

Part = tuple[int, int, int]  # a passage's row, then a start and a stop in it


class StudentLearner(Learner):
    taught: Sequence[Floats]  # the teacher's terms for each passage

    def forward(self, rows: list[int], progress: float) -> Tensor:
        rng = random.Random(int(torch.randint(1 << 30, ())))
        views = [self._view(row, rng) for row in rows]
        passages = [self._join(parts) for parts in views]
        wanted = [self.taught[row][start:stop] for parts in views for row, start, stop in parts]
        terms = self.network([passage.text for passage in passages])
        theirs = self.network.tensor(np.concatenate(wanted)).float()
        loss = self._recipe.state_weight * (terms - theirs).square().mean() / theirs.square().mean()

        choices, softness = Choices(passages, terms.device), self._recipe.temperature
        if len(choices.spans):
            own, teacher = (
                choices.logits(pool(given, choices.spans), self.vectors)
                for given in (terms, theirs)
            )
            divergence = nn.functional.kl_div(
                (own / softness).log_softmax(1), (teacher / softness).softmax(1), reduction="sum"
            )
            total = softness**2 * divergence + choices.cross_entropy(own, self.priors)
            loss = loss + total / len(own)
        return loss

    def _view(self, row: int, rng: random.Random) -> list[Part]:
        """What the student reads of a passage. The teacher read all of it, and nothing else."""
        text, targets = self.passages[row]
        if not targets:
            return [(row, 0, len(text))]
        target = rng.choice([target for target in targets if target.right] or targets)
        if not target.natural and rng.random() < PAIRED_SHARE:
            other, rival = rng.choice(self._examples[target.rows])
            if (
                rival.right != target.right
                and max(t.end - t.start for t in (target, rival)) < WINDOW // 4
            ):
                before, after = rng.choice(INNER_REACH), rng.choice(INNER_REACH)
                return [
                    (row, max(target.start - OUTER_REACH, 0), target.end + after),
                    (other, max(rival.start - before, 0), rival.end + OUTER_REACH),
                ]
        if rng.random() < CROPPED_SHARE:
            return [(row, *app_window(len(text), target.start, target.end))]
        return [(row, 0, len(text))]

    def _join(self, parts: list[Part]) -> Passage:
        text, targets = "", []
        for row, start, stop in parts:
            part = self.passages[row].part(start, stop)
            targets += [
                t._replace(start=t.start + len(text), end=t.end + len(text)) for t in part.targets
            ]
            text += part.text
        return Passage(text, targets)

    @cached_property
    def _examples(self) -> dict[tuple[int, ...], list[tuple[int, Target]]]:
        """By word."""
        examples = defaultdict(list)
        for row, passage in enumerate(self.passages):
            for target in (target for target in passage.targets if not target.natural):
                examples[target.rows].append((row, target))
        return examples
