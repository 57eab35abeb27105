"""Train the sense bi-encoder."""
