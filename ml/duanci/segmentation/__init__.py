"""The lattice, the decoder and the scorers."""
