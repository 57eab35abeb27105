"""Text as every scorer sees it: cells, runs, sentences, windows and files."""
