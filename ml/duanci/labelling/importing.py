"""Turn the answers to one kind of task into the lines of a label file."""

from collections.abc import Sequence

from duanci.dictionary.cedict import Dictionary
from duanci.errors import DuanciError
from duanci.evaluation import contexts
from duanci.evaluation.labels import format_label
from duanci.labelling import cluster_tasks, segment_tasks, sense_tasks
from duanci.labelling.answers import Answered

SUFFIXES = {"segment": ".labels", "examples": contexts.SUFFIX, "senses": contexts.SUFFIX}


def to_lines(answers: Sequence[Answered], dictionary: Dictionary, pointers: bool) -> list[str]:
    """With `pointers`, a sentence from a text is stored as its hash."""
    kind = answers[0].task["task"]
    if kind == "segment":
        return decision_lines([segment_tasks.decide(a, dictionary) for a in answers], pointers)
    if kind == "cluster":
        return [line for answered in answers for line in cluster_tasks.to_lines(answered)]
    if kind == "translate":
        return [line for answered in answers for line in cluster_tasks.relabel(answered)]
    if kind in ("examples", "senses"):
        found = (context for answered in answers for context in sense_tasks.to_contexts(answered))
        return [context.line(pointers and kind == "senses") for context in found]
    raise DuanciError(f"{answers[0].place}: {kind} is no kind of task; write it with duanci label")


def decision_lines(decisions: list[segment_tasks.Decision], pointers: bool) -> list[str]:
    return [format_label(label, pointers) for label in segment_tasks.to_labels(decisions, "queued")]
