"""Gold corpora, metrics and reports."""
