"""CC-CEDICT: entries, pinyin and the headword index."""
