"""Cluster vectors for the app, which ranks by a plain dot product."""

from collections.abc import Iterable

import numpy as np

from duanci.segmentation.head import Floats
from duanci.senses.encoder import WordEncoder
from duanci.senses.inventory import Cluster, Inventory
from duanci.senses.ranker import Ranker, Rivals, contested
from duanci.senses.vectors import quantize_rows

APP_WIDTH = 512
# A context's vector is SHARE times ours, then SHARE, then zeros. That one constant multiplies a
# cluster's bias, which is how its frequency lives in its vector.
SHARE = 0.5**0.5
MOST_BYTES = 37_000_000  # of blobs; with SQLite's overhead, the database stays under 80 MB
PAGE = 4096


def app_vectors(rivals: Rivals, ranker: Ranker) -> Floats:
    if not isinstance(ranker.encoder, WordEncoder):  # A published model has no room for a bias.
        return rivals.vectors
    rows = np.column_stack(rivals) / SHARE
    return np.pad(rows, ((0, 0), (0, APP_WIDTH - rows.shape[1]))).astype(np.float32)


def make_blobs(inventory: Inventory, ranker: Ranker, words: Iterable[str]) -> dict[str, bytes]:
    """By `blob_key`, for as many of `words` as fit. A word gets all its vectors or none."""
    (probe,) = ranker.encoder.embed_labels(["字"])
    room = MOST_BYTES // PAGE * (PAGE // (max(len(probe), APP_WIDTH) + 24))
    chosen: list[list[Cluster]] = []
    taken: set[str] = set()
    for word in words:
        # The app shows each entry's own clusters, so twins are not folded.
        entries = inventory.dictionary.lookup(word)
        clusters = contested([c for entry in entries for c in inventory.of_entry(entry)])
        if keys := {blob_key(cluster) for cluster in clusters} - taken:
            if len(taken) + len(keys) > room:
                break
            chosen.append(clusters)
            taken |= keys
    blobs = {}
    for clusters, rivals in zip(chosen, ranker.prepare(chosen), strict=True):
        for cluster, row, scale in zip(
            clusters, *quantize_rows(app_vectors(rivals, ranker)), strict=True
        ):
            blobs[blob_key(cluster)] = (127 * scale).astype("<f4").tobytes() + row.tobytes()
    return blobs


def blob_key(cluster: Cluster) -> str:
    return f"{cluster.key} {cluster.entry.pinyin} {cluster.senses[0].text}"
