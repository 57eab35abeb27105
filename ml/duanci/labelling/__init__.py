"""Find the places in a text that are worth a label, and turn answers into labels."""
