"""A word's meanings, grouped and ranked."""
