"""Write cedict.sqlite, as the app reads it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from duanci.dictionary.entries import Entry
from duanci.export.sense_blobs import blob_key, make_blobs
from duanci.senses.inventory import Inventory
from duanci.senses.ranker import Ranker

SCHEMA = """
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    traditional TEXT NOT NULL,
    simplified TEXT NOT NULL,
    pinyin TEXT NOT NULL,
    UNIQUE (traditional, simplified, pinyin)
);
CREATE TABLE sense_clusters (
    id INTEGER PRIMARY KEY,
    entry_id INTEGER NOT NULL REFERENCES entries,
    is_trivial INTEGER NOT NULL DEFAULT 0,
    embedding BLOB
);
CREATE TABLE senses (
    id INTEGER PRIMARY KEY,
    sense_cluster_id INTEGER NOT NULL REFERENCES sense_clusters,
    is_classifier INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE glosses (
    id INTEGER PRIMARY KEY,
    sense_id INTEGER NOT NULL REFERENCES senses,
    gloss_text TEXT NOT NULL
);
CREATE INDEX entries_traditional ON entries (traditional);
CREATE INDEX entries_simplified ON entries (simplified);
CREATE INDEX sense_clusters_entry ON sense_clusters (entry_id);
CREATE INDEX senses_cluster ON senses (sense_cluster_id);
CREATE INDEX glosses_sense ON glosses (sense_id);
"""


def write_database(inventory: Inventory, path: Path, ranker: Ranker | None) -> None:
    """The app shows entries and clusters by id, so the commonest come first."""
    clusters = {entry: inventory.of_entry(entry) for entry in _merged(inventory.dictionary)}
    entries = sorted(clusters, key=lambda entry: -clusters[entry][0].frequency)
    words = dict.fromkeys(
        word for entry in sorted(entries, key=inventory.rarity) for word in entry[:2]
    )
    blobs = make_blobs(inventory, ranker, words) if ranker else {}
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)

        def add(table: str, *values: object) -> int | None:
            marks = ", ?" * len(values)
            return database.execute(f"INSERT INTO {table} VALUES (NULL{marks})", values).lastrowid

        for entry in entries:
            entry_id = add("entries", *entry[:3])
            for cluster in clusters[entry]:
                blob = blobs.get(blob_key(cluster))
                cluster_id = add("sense_clusters", entry_id, cluster.is_trivial, blob)
                for sense in cluster.senses:
                    sense_id = add("senses", cluster_id, sense.is_classifier)
                    for gloss in sense.glosses:
                        add("glosses", sense_id, gloss)
        # The app builds its trie from `simplified` alone. A row with no clusters reaches the
        # trie and stays out of look-ups, so traditional text is segmented too.
        simplified = {entry.simplified for entry in entries}
        for word, pinyin in {entry.traditional: entry.pinyin for entry in entries}.items():
            if word not in simplified:
                add("entries", word, word, pinyin)
        database.commit()
        database.execute("VACUUM")


def _merged(entries: Iterable[Entry]) -> list[Entry]:
    """CC-CEDICT repeats a few headwords with the same reading; the app needs them unique."""
    definitions: dict[tuple[str, str, str], list[str]] = {}
    for entry in entries:
        definitions.setdefault(entry[:3], []).append(entry.definition)
    return [Entry(*key, "/".join(parts)) for key, parts in definitions.items()]
