"""Whole books: reading them, their vocabulary, and a page to read them on."""
